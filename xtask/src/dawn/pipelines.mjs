// Makes a pipeline for each entry point of a module. Dawn evaluates overrides, and holds a shader
// to the device's limits, only then. The rest of a render pipeline is made up to fit the shader.

// An attribute's arguments may hold two levels of parentheses.
const ARGUMENTS = String.raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`;
const ATTRIBUTES = String.raw`(?:@\w+\s*(?:${ARGUMENTS}\s*)?)*`;
const FUNCTION = new RegExp(String.raw`(?=@)(${ATTRIBUTES})fn\s+([^\s(]+)\s*(${ARGUMENTS})\s*(?:->([^{]*))?\{`, 'g');
const MEMBER = new RegExp(String.raw`(${ATTRIBUTES})[^\s,:@()]+\s*:\s*([^\s,<()]+(?:<[^>]*>)?)`, 'g');
const RESULT = new RegExp(String.raw`^\s*(${ATTRIBUTES})(\S+)`);

// What has a location among `members`, each of which is a pair of attributes and a type.
function located(code, members) {
  return members.flatMap(([, attributes, type]) => {
    const location = /@location\((\d+)/.exec(attributes);
    if (location) return [{ location: Number(location[1]), attributes, type }];
    if (attributes.includes('@builtin')) return [];
    const struct = [...code.matchAll(/\bstruct\s+([^\s{]+)\s*\{([^}]*)\}/g)].find(([, name]) => name === type);
    if (!struct) throw new Error(`the judge cannot find the struct ${type}`);
    return located(code, [...struct[2].matchAll(MEMBER)]);
  });
}

const scalarOf = (type) => (/i32|^vec\di$/.test(type) ? 'sint' : /u32|^vec\du$/.test(type) ? 'uint' : 'float');

function vertexStage(module, entryPoint, constants, inputs) {
  const attributes = inputs.map(({ location, type }) => ({ shaderLocation: location, offset: 0, format: `${scalarOf(type)}32x4` }));
  return { module, entryPoint, constants, buffers: [{ arrayStride: 16, attributes }] };
}

function fragmentStage(module, entryPoint, constants, outputs) {
  const targets = [];
  for (const { location, type } of outputs) {
    targets[location] = { format: `r8${scalarOf(type).replace('float', 'unorm')}` };
  }
  return { module, entryPoint, constants, targets: Array.from(targets, (target) => target ?? null) };
}

// A vertex stage that writes `varyings`, or a fragment stage that reads them.
function partner(device, stage, varyings) {
  const members = varyings.map(({ attributes, type }, at) => `${attributes} m${at}: ${type},`);
  const code = [
    varyings.some(({ type }) => /f16|^vec\dh$/.test(type)) ? 'enable f16;' : '',
    `struct Varyings { @builtin(position) position: vec4f, ${members.join(' ')} }`,
    stage === 'vertex' ? '@vertex fn main() -> Varyings { return Varyings(); }' : '@fragment fn main(in: Varyings) {}',
  ];
  return { module: device.createShaderModule({ code: code.join('\n') }) };
}

const DEPTH_STENCIL = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'always' };

function entryPointsOf(source) {
  const code = source.replace(/\/\/.*|\/\*[^]*?\*\//g, '');
  const found = [...code.matchAll(FUNCTION)].flatMap(([, attributes, entryPoint, parameters, result]) => {
    const stage = /@(vertex|fragment|compute)\b/.exec(attributes)?.[1];
    if (!stage) return [];
    const inputs = located(code, [...parameters.slice(1, -1).matchAll(MEMBER)]);
    return [{ stage, entryPoint, inputs, outputs: located(code, result ? [RESULT.exec(result)] : []) }];
  });
  const count = code.match(/@(vertex|fragment|compute)\b/g)?.length ?? 0;
  if (found.length !== count) throw new Error('the judge cannot read an entry point');
  return found;
}

async function makePipelines(code, module, constants) {
  for (const { stage, entryPoint, inputs, outputs } of entryPointsOf(code)) {
    if (stage === 'compute') {
      await device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint, constants } });
      continue;
    }
    const stages =
      stage === 'vertex'
        ? { vertex: vertexStage(module, entryPoint, constants, inputs), fragment: { ...partner(device, 'fragment', outputs), targets: [] } }
        : { vertex: partner(device, 'vertex', inputs), fragment: fragmentStage(module, entryPoint, constants, outputs) };
    await device.createRenderPipelineAsync({ layout: 'auto', depthStencil: DEPTH_STENCIL, ...stages });
  }
  return {};
}

// Answers one line of JSON for each line read. Arguments: Dawn's index.js, then its options.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const [library, ...options] = process.argv.slice(1);
const { create, globals } = await import(pathToFileURL(library));
const { GPUBufferUsage: Usage, GPUTextureUsage: TextureUsage, GPUMapMode } = globals;

// Dawn crashes if this object is collected.
globalThis.gpu = create(options);
const adapter = await gpu.requestAdapter();
const requiredLimits = {};
for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features], requiredLimits });

// What a lost device says is no verdict, and a crash is never remembered.
device.lost.then(() => process.exit(1));

// Dawn's own logging shares standard output, so a reply is marked.
const reply = (value) => console.log(`reply:${JSON.stringify(value)}`);

async function compile(code) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const error = [...messages].find((message) => message.type === 'error');
  if (error) {
    const line = code.split('\n')[error.lineNum - 1] ?? '';
    throw new Error(`${error.message}\n${error.lineNum}: ${line.trim()}`);
  }
  return module;
}

const DECLARATION = /@group\((\d+)\)\s*@binding\((\d+)\)\s*var(<[^>]*>)?\s*(\w+)\s*:\s*([^;]+);/g;
const [SIDE, LAYERS, FRAGMENTS] = [8, 12, 64];

const POINTS = `
struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) index: u32 }
@vertex fn main(@builtin(vertex_index) index: u32) -> Point {
  return Point(vec4((f32(index) + 0.5) / ${FRAGMENTS / 2} - 1, 0, 0, 1), index);
}`;

function makeBuffer(words) {
  const usage = Usage.STORAGE | Usage.UNIFORM | Usage.COPY_SRC | Usage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * words.length, usage });
  device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
  return buffer;
}

function makeTexture(type, binding) {
  const [, kind, shape, argument] = /texture_(depth_|storage_)?(\w+)(?:<(\w+))?/.exec(type);
  const plain = { f32: 'rgba32float', i32: 'rgba32sint', u32: 'rgba32uint' }[argument];
  const format = kind === 'depth_' ? 'depth16unorm' : (plain ?? argument);
  const depth = { '3d': SIDE, cube: 6, cube_array: LAYERS, '2d_array': LAYERS }[shape] ?? 1;
  const height = shape === '1d' ? 1 : SIDE;
  const binds = kind === 'storage_' ? TextureUsage.STORAGE_BINDING : TextureUsage.TEXTURE_BINDING;
  const texture = device.createTexture({
    format,
    size: [SIDE, height, depth],
    dimension: shape === '1d' || shape === '3d' ? shape : '2d',
    mipLevelCount: shape === '1d' || kind === 'storage_' ? 1 : 2,
    usage: binds | TextureUsage.COPY_DST,
  });
  // A storage texture whose channels are not 32 bits wide stays zero.
  const channels = kind === 'depth_' ? 1 : /^(r|rg|rgba)32/.exec(format)?.[1].length;
  const Texels = kind === 'depth_' ? Uint16Array : /float/.test(format) ? Float32Array : Int32Array;
  for (let level = 0; channels && level < texture.mipLevelCount; level++) {
    const size = [SIDE >> level, height >> level, shape === '3d' ? depth >> level : depth];
    const texels = Array.from({ length: size[0] * size[1] * size[2] }, (_, at) => {
      const [x, row] = [at % size[0], Math.floor(at / size[0])];
      const colour = [x, row % size[1], Math.floor(row / size[1]) + 100 * level, binding];
      return kind === 'depth_' ? [((x + 0.5) / SIDE) * 65535] : colour.slice(0, channels);
    });
    const bytesPerRow = size[0] * channels * Texels.BYTES_PER_ELEMENT;
    const layout = { bytesPerRow, rowsPerImage: size[1] };
    device.queue.writeTexture({ texture, mipLevel: level }, new Texels(texels.flat()), layout, size);
  }
  return texture.createView({ dimension: shape.replace('_', '-') });
}

function begin(encoder, module, isFragment, constants) {
  if (!isFragment) {
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, constants } });
    return [pipeline, encoder.beginComputePass()];
  }
  const format = 'rgba8unorm';
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module: device.createShaderModule({ code: POINTS }) },
    primitive: { topology: 'point-list' },
    fragment: { module, constants, targets: [{ format, writeMask: 0 }] },
  });
  const usage = TextureUsage.RENDER_ATTACHMENT;
  const view = device.createTexture({ format, size: [FRAGMENTS, 1], usage }).createView();
  const colorAttachments = [{ view, loadOp: 'clear', storeOp: 'discard' }];
  return [pipeline, encoder.beginRenderPass({ colorAttachments })];
}

async function run(code, module, buffers, overrides) {
  const [groups, made] = [[], []];
  for (const [, group, digits, space, name, type] of code.matchAll(DECLARATION)) {
    const binding = Number(digits);
    let resource;
    if (space) {
      if (!buffers[binding]) throw new Error(`no buffer is given for binding ${binding}`);
      resource = { buffer: makeBuffer(buffers[binding]) };
      const usage = Usage.MAP_READ | Usage.COPY_DST;
      made.push([binding, resource.buffer, device.createBuffer({ size: resource.buffer.size, usage })]);
    } else if (type.startsWith('sampler')) {
      const mode = name.startsWith('tiled') ? 'repeat' : 'clamp-to-edge';
      const compare = type === 'sampler' ? undefined : 'less';
      resource = device.createSampler({ addressModeU: mode, addressModeV: mode, compare });
    } else {
      resource = makeTexture(type, binding);
    }
    (groups[group] ??= []).push({ binding, resource });
  }

  const encoder = device.createCommandEncoder();
  const isFragment = code.includes('@fragment');
  const [pipeline, pass] = begin(encoder, module, isFragment, overrides);
  pass.setPipeline(pipeline);
  groups.forEach((entries, group) => {
    const layout = pipeline.getBindGroupLayout(group);
    pass.setBindGroup(group, device.createBindGroup({ layout, entries }));
  });
  if (isFragment) pass.draw(FRAGMENTS);
  else pass.dispatchWorkgroups(1);
  pass.end();
  for (const [, buffer, copy] of made) encoder.copyBufferToBuffer(buffer, 0, copy, 0, copy.size);
  device.queue.submit([encoder.finish()]);

  for (const [binding, buffer, copy] of made) {
    await copy.mapAsync(GPUMapMode.READ);
    buffers[binding] = [...new Uint32Array(copy.getMappedRange())];
    copy.destroy();
    buffer.destroy();
  }
  return buffers;
}

reply({ Ok: {} });
for await (const line of createInterface({ input: process.stdin })) {
  const { code, buffers, overrides, report, scene, job, texts } = JSON.parse(line);
  device.pushErrorScope('validation');
  const use = (module) => (buffers ? run(code, module, buffers, overrides) : makePipelines(code, module, overrides));
  const work = () => {
    if (job) return runJob(job);
    if (texts) return validAmong(texts);
    if (scene) return runScene(scene);
    return report ? followReport(code, report) : compile(code).then(use);
  };
  const answer = await work().then((Ok) => ({ Ok }), (error) => ({ Err: error.message }));
  const invalid = await device.popErrorScope();
  reply(invalid && answer.Ok ? { Err: invalid.message } : answer);
}
process.exit(0);

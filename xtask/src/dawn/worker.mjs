// Answers one line of JSON for each line read. Arguments: Dawn's index.js, then its options.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const [library, ...options] = process.argv.slice(1);
const { create, globals } = await import(pathToFileURL(library));
const { GPUBufferUsage: Usage, GPUMapMode, GPUShaderStage } = globals;

// Dawn crashes if this object is collected.
globalThis.gpu = create(options);
const adapter = await gpu.requestAdapter();
const { maxStorageBuffersPerShaderStage } = adapter.limits;
const device = await adapter.requestDevice({
  requiredFeatures: [...adapter.features],
  requiredLimits: { maxStorageBuffersPerShaderStage },
});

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

// The layout is explicit, since an automatic one refuses buffers that the shader does not use.
function layoutEntry(code, { binding, kind }) {
  const isReadOnly = new RegExp(`@binding\\(${binding}\\)\\s+var<storage(, read)?>`).test(code);
  const type = kind === 'storage' && isReadOnly ? 'read-only-storage' : kind;
  return { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } };
}

async function run(code, module, { buffers, overrides }) {
  const layout = device.createBindGroupLayout({
    entries: buffers.map((buffer) => layoutEntry(code, buffer)),
  });
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module, constants: overrides },
  });
  const made = buffers.map(({ binding, words }) => {
    const size = 4 * words.length;
    const usage = Usage.STORAGE | Usage.UNIFORM | Usage.COPY_SRC | Usage.COPY_DST;
    const buffer = device.createBuffer({ size, usage });
    device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
    const copy = device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
    return { binding, resource: { buffer }, copy };
  });

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: made }));
  pass.dispatchWorkgroups(1);
  pass.end();
  for (const { resource, copy } of made) {
    encoder.copyBufferToBuffer(resource.buffer, 0, copy, 0, copy.size);
  }
  device.queue.submit([encoder.finish()]);

  const results = [];
  for (const { resource, copy } of made) {
    await copy.mapAsync(GPUMapMode.READ);
    results.push([...new Uint32Array(copy.getMappedRange())]);
    copy.destroy();
    resource.buffer.destroy();
  }
  return results;
}

reply({ Ok: [] });
for await (const line of createInterface({ input: process.stdin })) {
  const { code, dispatch } = JSON.parse(line);
  device.pushErrorScope('validation');
  const answer = await compile(code)
    .then((module) => (dispatch ? run(code, module, dispatch) : []))
    .then((Ok) => ({ Ok }), (error) => ({ Err: error.message }));
  const invalid = await device.popErrorScope();
  reply(invalid && answer.Ok ? { Err: invalid.message } : answer);
}
process.exit(0);

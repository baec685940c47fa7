// Runs one entry point over resources that the request describes in full, and judges many texts at once.

const FULL_SCREEN = `@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}`;

const bytesOf = (hex) => new Uint8Array(Buffer.from(hex, 'hex'));

function filledBuffer(bytes, usage) {
  const buffer = device.createBuffer({ size: bytes.length, usage: usage | Usage.COPY_SRC | Usage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, bytes);
  return buffer;
}

// Nothing can be copied to a multisampled texture, so each sample is drawn.
function drawSamples(encoder, texture, { sampleType, samples }) {
  const isDepth = sampleType === 'depth';
  const type = { sint: 'vec4i', uint: 'vec4u' }[sampleType] ?? 'vec4f';
  const code = `@group(0) @binding(0) var<storage> samples: array<vec4f>;
    @fragment fn main(@builtin(position) at: vec4f, @builtin(sample_index) sample: u32)
      -> ${isDepth ? '@builtin(frag_depth) f32' : `@location(0) ${type}`} {
      return ${type}(samples[(u32(at.y) * ${texture.width} + u32(at.x)) * ${texture.sampleCount} + sample])${isDepth ? '.x' : ''};
    }`;
  const [format, view] = [texture.format, texture.createView()];
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module: device.createShaderModule({ code: FULL_SCREEN }) },
    fragment: { module: device.createShaderModule({ code }), targets: isDepth ? [] : [{ format }] },
    depthStencil: isDepth ? { format, depthWriteEnabled: true, depthCompare: 'always' } : undefined,
    multisample: { count: texture.sampleCount },
  });
  const pass = encoder.beginRenderPass({
    colorAttachments: isDepth ? [] : [{ view, loadOp: 'clear', storeOp: 'store' }],
    depthStencilAttachment: isDepth ? { view, depthClearValue: 0, depthLoadOp: 'clear', depthStoreOp: 'store' } : undefined,
  });
  const buffer = filledBuffer(new Uint8Array(new Float32Array(samples).buffer), Usage.STORAGE);
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] }));
  pass.draw(3);
  pass.end();
}

// Gives the resource to bind, and for one that can be written a function that copies it out.
function makeResource(encoder, { layout, bytes, sampler, texture: described, levels, samples, view }) {
  if (sampler) return [device.createSampler(sampler)];
  const copyOf = (size) => device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
  if (layout.buffer) {
    const buffer = filledBuffer(bytesOf(bytes), Usage.STORAGE | Usage.UNIFORM);
    const copyOut = () => {
      const copy = copyOf(buffer.size);
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, copy.size);
      return [copy, (all) => all];
    };
    return [{ buffer }, layout.buffer.type === 'storage' && copyOut];
  }
  const binds = layout.storageTexture ? TextureUsage.STORAGE_BINDING : TextureUsage.TEXTURE_BINDING;
  const drawn = samples || layout.externalTexture ? TextureUsage.RENDER_ATTACHMENT : 0;
  const texture = device.createTexture({ ...described, usage: binds | drawn | TextureUsage.COPY_SRC | TextureUsage.COPY_DST });
  if (samples) drawSamples(encoder, texture, { ...layout.texture, samples });
  for (const [mipLevel, { size, ...place }] of samples ? [] : levels.entries()) {
    device.queue.writeTexture({ texture, mipLevel }, bytesOf(bytes), { ...place, rowsPerImage: size[1] }, size);
  }
  const copyOut = () => {
    const [{ size, bytesPerRow }] = levels;
    const copy = copyOf(ROW_BYTES * size[1] * size[2]);
    encoder.copyTextureToBuffer({ texture }, { buffer: copy, bytesPerRow: ROW_BYTES, rowsPerImage: size[1] }, size);
    return [copy, (all) => all.filter((_, at) => at % ROW_BYTES < bytesPerRow)];
  };
  return [texture.createView({ dimension: view }), layout.storageTexture && copyOut];
}

async function runJob({ code, entryPoint, constants, isFragment, extent, immediates, resources }) {
  const module = await compile(code);
  const encoder = device.createCommandEncoder();
  const made = resources.map((it) => ({ ...it, parts: makeResource(encoder, it) }));
  const count = Math.max(0, ...made.map((it) => it.group + 1));
  const groups = Array.from({ length: count }, (_, group) => made.filter((it) => it.group === group));
  const visibility = isFragment ? globals.GPUShaderStage.FRAGMENT : globals.GPUShaderStage.COMPUTE;
  const bindGroupLayouts = groups.map((own) =>
    device.createBindGroupLayout({ entries: own.map(({ binding, layout }) => ({ binding, visibility, ...layout })) }),
  );
  const layout = device.createPipelineLayout({ bindGroupLayouts, immediateSize: immediates.length / 2 });
  const stage = { module, entryPoint, constants };
  let pass;
  if (isFragment) {
    const format = 'rgba8unorm';
    const view = device.createTexture({ format, size: extent, usage: TextureUsage.RENDER_ATTACHMENT }).createView();
    const vertex = { module: device.createShaderModule({ code: FULL_SCREEN }) };
    pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'discard' }] });
    pass.setPipeline(device.createRenderPipeline({ layout, vertex, fragment: { ...stage, targets: [{ format, writeMask: 0 }] } }));
  } else {
    pass = encoder.beginComputePass();
    pass.setPipeline(device.createComputePipeline({ layout, compute: stage }));
  }
  groups.forEach((own, group) => {
    const entries = own.map(({ binding, parts }) => ({ binding, resource: parts[0] }));
    pass.setBindGroup(group, device.createBindGroup({ layout: bindGroupLayouts[group], entries }));
  });
  if (immediates) pass.setImmediates(0, bytesOf(immediates));
  if (isFragment) pass.draw(3);
  else pass.dispatchWorkgroups(...extent);
  pass.end();
  const copies = made.flatMap(({ parts: [, copyOut] }, index) => (copyOut ? [[index, ...copyOut()]] : []));
  device.queue.submit([encoder.finish()]);

  const results = {};
  for (const [index, copy, packed] of copies) {
    await copy.mapAsync(GPUMapMode.READ);
    results[index] = [...new Uint32Array(packed(new Uint8Array(copy.getMappedRange())).buffer)];
    copy.destroy();
  }
  return results;
}

// The indexes of the texts that are valid.
async function validAmong(texts) {
  const valid = [];
  for (const [index, code] of texts.entries()) {
    if (!(await complaintOf(device, async () => device.createShaderModule({ code })))) valid.push(index);
  }
  return { 0: valid };
}

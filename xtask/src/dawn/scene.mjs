// Runs some modules as a host would that has only their reports: each compute shader in turn, and
// then one draw. It never reads the WGSL. `tests/src/pipeline_case.rs` says what is bound.

const [TEXELS, ROW_BYTES, BUFFER_WORDS] = [4, 256, 128];

// One layout for stages that were converted apart.
function mergedLayout(layouts) {
  const groups = [];
  for (const { group, entries } of layouts.flatMap((it) => it.groups)) {
    const known = (groups[group] ??= { group, entries: [] }).entries;
    for (const entry of entries) {
      const twin = known.find((it) => it.binding === entry.binding);
      const kind = (it) => JSON.stringify([it.buffer?.type, it.sampler, it.texture, it.storageTexture]);
      if (twin && kind(twin) !== kind(entry)) throw new Error(`the stages need different things at binding ${entry.binding}`);
      if (!twin) known.push(structuredClone(entry));
      else twin.visibility |= entry.visibility;
      if (twin?.buffer) twin.buffer.minBindingSize = Math.max(twin.buffer.minBindingSize, entry.buffer.minBindingSize);
    }
  }
  return { groups: groups.filter(Boolean), immediate_size: Math.max(...layouts.map((it) => it.immediate_size)) };
}

function sceneTexture(device, { texture: sampled, storageTexture }, element) {
  const sampleType = sampled?.sampleType;
  const format = storageTexture?.format ?? { depth: 'depth16unorm', uint: 'rgba8uint', sint: 'rgba8sint' }[sampleType] ?? 'rgba8unorm';
  const binds = storageTexture ? TextureUsage.STORAGE_BINDING | TextureUsage.COPY_SRC : TextureUsage.TEXTURE_BINDING;
  const texture = device.createTexture({ format, size: [TEXELS, TEXELS], usage: binds | TextureUsage.COPY_DST });
  const bytes = new Uint8Array(ROW_BYTES * TEXELS);
  if (storageTexture) new Float32Array(bytes.buffer).fill(0.5);
  for (let at = 0; sampled && at < TEXELS * TEXELS; at++) {
    const [x, y] = [at % TEXELS, Math.floor(at / TEXELS)];
    if (sampleType === 'depth') new Uint16Array(bytes.buffer, y * ROW_BYTES)[x] = ((3.5 - x) / TEXELS) * 65535;
    else bytes.set([x, y, element, 5].map((it) => (format === 'rgba8unorm' ? 51 * it : it)), y * ROW_BYTES + 4 * x);
  }
  device.queue.writeTexture({ texture }, bytes, { bytesPerRow: ROW_BYTES }, [TEXELS, TEXELS]);
  return texture;
}

class Scene {
  constructor(device, input) {
    // Buffers and textures, by the binding that the SPIR-V gave them.
    Object.assign(this, { device, input, held: new Map(), encoder: device.createCommandEncoder() });
  }

  buffer(contents, usage) {
    const buffer = this.device.createBuffer({ size: contents.byteLength, usage: usage | Usage.COPY_DST });
    this.device.queue.writeBuffer(buffer, 0, contents);
    return buffer;
  }

  resource({ from, element }, entry) {
    if (entry.sampler) return this.device.createSampler(entry.sampler.type === 'comparison' ? { compare: 'less' } : {});
    const key = `${from.binding}:${element ?? 0}`;
    if (!this.held.has(key)) {
      const words = Uint32Array.from({ length: BUFFER_WORDS }, (_, at) => this.input[from.binding]?.[at] ?? at);
      const usage = Usage.STORAGE | Usage.UNIFORM | Usage.COPY_SRC;
      this.held.set(key, entry.buffer ? this.buffer(words, usage) : sceneTexture(this.device, entry, element ?? 0));
    }
    return entry.buffer ? { buffer: this.held.get(key) } : this.held.get(key).createView();
  }

  bind(pass, pipeline, layout, stages) {
    pass.setPipeline(pipeline);
    const resources = stages.flatMap((it) => it.entry.resources);
    for (const { group, entries } of layout.groups) {
      const at = (binding) => resources.find(({ to }) => to.group === group && to.binding === binding);
      const bound = entries.map((it) => ({ binding: it.binding, resource: this.resource(at(it.binding), it) }));
      pass.setBindGroup(group, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries: bound }));
    }
  }

  dispatch(stage) {
    const { module, entry } = stage;
    const layout = pipelineLayout(this.device, entry.layout);
    const pipeline = this.device.createComputePipeline({ layout, compute: { module, entryPoint: entry.name } });
    const pass = this.encoder.beginComputePass();
    this.bind(pass, pipeline, entry.layout, [stage]);
    pass.dispatchWorkgroups(1);
    pass.end();
  }

  draw(vertex, fragment, { vertices, side }) {
    const isLinked = vertex.report === fragment.report;
    const layout = isLinked ? vertex.report.render_layout : mergedLayout([vertex.entry.layout, fragment.entry.layout]);
    // No format has three channels, and a target may not have more than its output.
    const [{ type }] = fragment.entry.outputs;
    const channels = { 2: 'rg', 3: 'rg', 4: 'rgba' }[/^vec(\d)/.exec(type)?.[1]] ?? 'r';
    const format = `${channels}32${scalarOf(type)}`;
    const attributes = vertex.entry.inputs.map(({ location, format }) => ({ shaderLocation: location, offset: 0, format }));
    const pipeline = this.device.createRenderPipeline({
      layout: pipelineLayout(this.device, layout),
      vertex: { module: vertex.module, entryPoint: vertex.entry.name, buffers: [{ arrayStride: 16, attributes }] },
      fragment: { module: fragment.module, entryPoint: fragment.entry.name, targets: [{ format }] },
      primitive: { topology: vertices.length < 3 ? 'point-list' : 'triangle-list' },
    });
    const target = this.device.createTexture({ format, size: [side, side], usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC });
    const pass = this.encoder.beginRenderPass({ colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }] });
    this.bind(pass, pipeline, layout, [vertex, fragment]);
    pass.setVertexBuffer(0, this.buffer(new Float32Array(vertices.flat()), Usage.VERTEX));
    pass.draw(vertices.length);
    pass.end();
    this.device.queue.submit([this.encoder.finish()]);
    this.encoder = this.device.createCommandEncoder();
    return { target, channels: channels.length, isFloat: format.endsWith('float') };
  }

  // The words of a buffer, or of a texture's rows.
  async read(source) {
    const size = source.size ?? ROW_BYTES * source.height;
    const buffer = this.device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });
    if (source.size) this.encoder.copyBufferToBuffer(source, 0, buffer, 0, size);
    else this.encoder.copyTextureToBuffer({ texture: source }, { buffer, bytesPerRow: ROW_BYTES }, [source.width, source.height]);
    this.device.queue.submit([this.encoder.finish()]);
    this.encoder = this.device.createCommandEncoder();
    await buffer.mapAsync(GPUMapMode.READ);
    return new Uint32Array(buffer.getMappedRange().slice(0));
  }

  // The bits of a float for each channel of each pixel.
  async picture({ target, channels, isFloat }) {
    const words = await this.read(target);
    const numbers = isFloat ? new Float32Array(words.buffer) : words;
    const row = (_, y) => [...numbers.subarray((y * ROW_BYTES) / 4).subarray(0, target.width * channels)];
    return [...new Uint32Array(new Float32Array(Array.from({ length: target.height }, row).flat()).buffer)];
  }
}

async function runScene(request) {
  const descriptors = request.modules.map((it) => it.report.device);
  const requiredLimits = {};
  for (const [name, value] of descriptors.flatMap((it) => Object.entries(it.requiredLimits))) {
    requiredLimits[name] = Math.max(value, requiredLimits[name] ?? 0);
  }
  const device = await deviceFor({ requiredFeatures: [...new Set(descriptors.flatMap((it) => it.requiredFeatures))], requiredLimits });
  const results = {};
  const complaint = await complaintOf(device, async () => {
    const stages = request.modules.flatMap(({ code, report }) => {
      const module = device.createShaderModule({ code });
      return report.entry_points.map((entry) => ({ module, entry, report }));
    });
    const [kernels, [vertex], [fragment]] = ['compute', 'vertex', 'fragment'].map((name) => stages.filter((it) => it.entry.stage === name));
    const scene = new Scene(device, request.input);
    kernels.forEach((it) => scene.dispatch(it));
    if (vertex) results[request.picture_key] = await scene.picture(scene.draw(vertex, fragment, request));
    for (const binding of request.wanted) results[binding] = [...(await scene.read(scene.held.get(`${binding}:0`)))];
  });
  if (complaint) throw new Error(complaint);
  return results;
}

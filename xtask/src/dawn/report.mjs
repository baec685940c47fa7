// Makes each entry point's pipeline as a host would that has only the report: on a device with just
// the features and limits that it asks for, with its layouts and vertex formats as they stand.
// Then it takes away each thing that was asked for, and the pipeline must fail.

// Only a bind group shows these, so they are compared with the layout's sizes.
const SIZE_LIMITS = {
  maxUniformBufferBindingSize: ({ type }) => type === 'uniform',
  maxStorageBufferBindingSize: ({ type }) => type !== 'uniform',
  maxBufferSize: () => true,
};

const devices = new Map();

async function deviceFor(descriptor) {
  const key = JSON.stringify(descriptor);
  if (!devices.has(key)) devices.set(key, await (await gpu.requestAdapter()).requestDevice(descriptor));
  return devices.get(key);
}

// The first complaint of a device about `work`, if it has one.
async function complaintOf(device, work) {
  device.pushErrorScope('validation');
  const thrown = await work().then(() => undefined, (error) => error.message);
  return (await device.popErrorScope())?.message ?? thrown;
}

function pipelineLayout(device, { groups, immediate_size }) {
  const bindGroupLayouts = [];
  for (const group of groups) bindGroupLayouts[group.group] = device.createBindGroupLayout(group);
  return device.createPipelineLayout({ bindGroupLayouts: Array.from(bindGroupLayouts, (it) => it ?? null), immediateSize: immediate_size });
}

// Only the made-up partner of a vertex or fragment shader comes from the text.
async function makeReported(device, module, { entry, written, constants }, described) {
  const [layout, own] = [pipelineLayout(device, described), { module, entryPoint: entry.name, constants }];
  if (entry.stage === 'compute') return device.createComputePipelineAsync({ layout, compute: own });
  const attributes = entry.inputs.map(({ location, format }) => ({ shaderLocation: location, offset: 0, format }));
  const stages =
    entry.stage === 'vertex'
      ? { vertex: { ...own, buffers: [{ arrayStride: 16, attributes }] }, fragment: { ...partner(device, 'fragment', written.outputs), targets: [] } }
      : { vertex: partner(device, 'vertex', written.inputs), fragment: fragmentStage(module, entry.name, constants, entry.outputs) };
  return device.createRenderPipelineAsync({ layout, depthStencil: DEPTH_STENCIL, ...stages });
}

function expect(holds, fault) {
  if (!holds) throw new Error(`the report ${fault}`);
}

function checkPorts({ entry, written }) {
  const show = (ports) => ports.map(({ location, type }) => `${location}:${type}`).sort().join();
  expect(written?.stage === entry.stage, `has an entry point that the text lacks\n${entry.name}`);
  for (const side of ['inputs', 'outputs']) {
    expect(show(entry[side]) === show(written[side]), `has other ${side} than the text\n${show(entry[side])}`);
  }
}

const buffersOf = (layout) => layout.groups.flatMap(({ entries }) => entries.flatMap(({ buffer }) => buffer ?? []));

function checkLimits({ device: { requiredLimits }, layout }, defaults) {
  for (const [name, value] of Object.entries(requiredLimits)) {
    expect(value > defaults[name], `asks for no more than the default of ${name}`);
  }
  for (const [name, counts] of Object.entries(SIZE_LIMITS)) {
    const most = Math.max(defaults[name], ...buffersOf(layout).filter(counts).map((it) => it.minBindingSize));
    expect(most === (requiredLimits[name] ?? defaults[name]), `has a ${name} that is not its largest buffer's`);
  }
}

// Each descriptor and layout that asks for one thing less than the entry point's, with that thing.
function* lessThan({ device, layout }) {
  const { requiredFeatures, requiredLimits } = device;
  for (const feature of requiredFeatures) {
    const rest = requiredFeatures.filter((it) => it !== feature);
    const isImplied = feature === 'texture-formats-tier1' && rest.includes('texture-formats-tier2');
    if (!isImplied) yield [feature, { ...device, requiredFeatures: rest }, layout];
  }
  for (const [name, value] of Object.entries(requiredLimits)) {
    if (!SIZE_LIMITS[name]) yield [name, { ...device, requiredLimits: { ...requiredLimits, [name]: value - 1 } }, layout];
  }
  for (const [index, { minBindingSize }] of buffersOf(layout).entries()) {
    const smaller = structuredClone(layout);
    buffersOf(smaller)[index].minBindingSize = minBindingSize - 1;
    yield ['minBindingSize', device, smaller];
  }
  if (layout.immediate_size) yield ['immediate_size', device, { ...layout, immediate_size: layout.immediate_size - 4 }];
}

const beyondAdapter = (limits) => Object.entries(limits).filter(([name, value]) => value > adapter.limits[name]);

async function followReport(code, report) {
  const modules = new Map();
  const attempt = (device, subject, layout) =>
    complaintOf(device, async () => {
      if (!modules.has(device)) modules.set(device, device.createShaderModule({ code }));
      await makeReported(device, modules.get(device), subject, layout);
    });
  const succeed = async (...what) => {
    const complaint = await attempt(...what);
    // The compiler's own words are better than those about an invalid module.
    if (complaint) await compile(code).then(() => Promise.reject(new Error(complaint)));
  };

  const written = entryPointsOf(code);
  expect(written.length === report.entry_points.length, 'lacks an entry point');
  for (const feature of report.language_features) {
    expect(gpu.wgslLanguageFeatures.has(feature), `names the unknown language feature ${feature}`);
  }
  for (const [, feature] of code.matchAll(/^requires (\w+);/gm)) {
    expect(report.language_features.includes(feature), `lacks the language feature ${feature}`);
  }
  const settable = report.overrides.filter((it) => !it.frozen && it.default !== null);
  const constants = Object.fromEntries(settable.map((it) => [it.key, it.default]));
  const beyond = [];
  for (const entry of report.entry_points) {
    const subject = { entry, constants, written: written.find((it) => it.entryPoint === entry.name) };
    checkPorts(subject);
    checkLimits(entry, (await deviceFor({})).limits);
    const lacked = beyondAdapter(entry.device.requiredLimits);
    beyond.push(...lacked.map(([name, value]) => `${name} of ${value}`));
    if (lacked.length) continue;
    await succeed(await deviceFor(entry.device), subject, entry.layout);
    for (const [what, descriptor, layout] of lessThan(entry)) {
      expect(await attempt(await deviceFor(descriptor), subject, layout), `asks for more than is needed: ${what}`);
    }
    const shared = entry.stage === 'compute' ? report.compute_layout : report.render_layout;
    const conflicts = entry.resources.some(({ to }) => shared.conflicts.some((it) => it.group === to.group && it.binding === to.binding));
    if (written.length > 1 && !conflicts && !beyondAdapter(shared.limits).length) {
      const requiredLimits = { ...entry.device.requiredLimits, ...shared.limits };
      await succeed(await deviceFor({ requiredFeatures: report.device.requiredFeatures, requiredLimits }), subject, shared);
    }
  }
  if (beyond.length || !written.length) await compile(code);
  if (beyond.length) throw new Error(`the report states limits that the device lacks:\n${beyond.join('\n')}`);
  return {};
}

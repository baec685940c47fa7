//! Where resources land in WGSL: by the rule, by a map, and in stages that are converted apart.

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::prelude::*;
use wgsl_writer::{BindingMap, Error, Options, PushConstants};

const IMAGE: &str = "image<f32, 2D, 0, 0, 0, 1, Unknown>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Uniform,
    Storage,
    Push,
    Texture,
    Combined,
    /// A combined image sampler that compares.
    Shadow,
    /// One that samples with and without comparison.
    TwoWays,
    /// A texture, and a sampler at the same binding.
    Pair,
}

/// One declaration of a pipeline.
#[derive(Clone, Debug)]
struct Declared {
    name: String,
    kind: Kind,
    at: Option<(u32, u32)>,
    /// That of an array, where 0 is none.
    length: Option<u32>,
}

fn declared(name: &str, kind: Kind, set: u32, binding: u32) -> Declared {
    Declared {
        name: name.into(),
        kind,
        at: (kind != Kind::Push).then_some((set, binding)),
        length: None,
    }
}

impl Declared {
    fn array(self, length: u32) -> Self {
        let length = Some(length);
        Self { length, ..self }
    }

    fn count(&self) -> u32 {
        self.length.unwrap_or(1)
    }

    /// The name, class and type of each of its variables.
    fn variables(&self) -> Vec<(String, &'static str, String)> {
        let (class, ty) = match self.kind {
            Kind::Uniform => ("Uniform", "!Data".into()),
            Kind::Storage => ("StorageBuffer", "!Data".into()),
            Kind::Push => ("PushConstant", "!Data".into()),
            Kind::Texture | Kind::Pair => ("UniformConstant", IMAGE.into()),
            _ => ("UniformConstant", format!("sampled_image<{IMAGE}>")),
        };
        let mut all = vec![(self.name.clone(), class, ty)];
        if self.kind == Kind::Pair {
            all.push((format!("{}_smp", self.name), class, "sampler".into()));
        }
        all
    }

    fn declare(&self, text: &mut String) {
        for (name, class, mut ty) in self.variables() {
            ty = match self.length {
                Some(0) => format!("runtime_array<{ty}>"),
                Some(length) => format!("array<{ty}, {length}u>"),
                None => ty,
            };
            let at = (self.at).map(|(set, at)| format!("@DescriptorSet({set}) @Binding({at})"));
            let at = at.unwrap_or_default();
            writeln!(text, "%{name}:ptr<{class}, {ty}> = var {at}").unwrap();
        }
    }

    fn read(&self, element: u32, text: &mut String) {
        let id = format!("%v{}", text.len());
        let mut line = |line: String| writeln!(text, "{line}").unwrap();
        for (part, (name, class, ty)) in ["a", "b"].iter().zip(self.variables()) {
            let index = self.length.map(|_| format!(", {element}u"));
            let index = index.unwrap_or_default();
            line(format!(
                "{id}p{part}:ptr<{class}, {ty}> = access %{name}{index}"
            ));
            line(format!("{id}{part}:{ty} = load {id}p{part}"));
        }
        let sample = |from| format!("spirv.image_sample_implicit_lod {id}{from}, %uv");
        let compare = format!("{id}d:f32 = spirv.image_sample_dref_implicit_lod {id}a, %uv, 0.5f");
        let value = match self.kind {
            Kind::Uniform | Kind::Storage | Kind::Push => {
                format!("spirv.composite_extract {id}a, 0")
            }
            Kind::Texture => format!("spirv.image_fetch {id}a, %xy"),
            Kind::Combined => sample("a"),
            Kind::Shadow | Kind::TwoWays => {
                line(compare);
                line(format!("store %depth, {id}d"));
                if self.kind == Kind::Shadow {
                    return;
                }
                sample("a")
            }
            Kind::Pair => {
                line(format!(
                    "{id}c:sampled_image<{IMAGE}> = spirv.sampled_image {id}a, {id}b"
                ));
                sample("c")
            }
        };
        line(format!("{id}:vec4<f32> = {value}\nstore %color, {id}"));
    }
}

/// What one stage was given: the place of each name in its WGSL, and the warnings.
#[derive(Debug)]
struct Stage {
    places: BTreeMap<String, (u32, u32)>,
    warnings: Vec<String>,
}

/// Converts a stage that declares each resource and reads the elements beside it.
fn convert(resources: &[(&Declared, Vec<u32>)], options: &Options) -> Result<Stage, Error> {
    let mut text = String::from(
        "shir 1
         !Data = struct @Block { value: vec4<f32> @Offset(0) }
         %at:ptr<Input, vec2<f32>> = var @Location(0)
         %cell:ptr<Input, vec2<i32>> = var @Location(1) @Flat
         %color:ptr<Output, vec4<f32>> = var @Location(0)
         %depth:ptr<Output, f32> = var @Location(1)\n",
    );
    resources.iter().for_each(|(it, _)| it.declare(&mut text));
    text += "%main = @fragment func():void { $B1: {
             %uv:vec2<f32> = load %at
             %xy:vec2<i32> = load %cell\n";
    for (resource, elements) in resources {
        elements.iter().for_each(|&it| resource.read(it, &mut text));
    }
    let module = ir_core::parse(&(text + "} }")).unwrap_or_else(|it| panic!("{it}"));
    ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}"));
    let output = wgsl_writer::write_with(&module, options)?;
    let place = |line: &str| {
        let (group, rest) = line.strip_prefix("@group(")?.split_once(") @binding(")?;
        let (binding, rest) = rest.split_once(')')?;
        let name = rest.split_once(':')?.0.rsplit(' ').next()?;
        Some((name.into(), (group.parse().ok()?, binding.parse().ok()?)))
    };
    let stage = Stage {
        places: output.text().lines().filter_map(place).collect(),
        warnings: output.warnings().iter().map(|it| it.to_string()).collect(),
    };
    assert!(are_apart(&stage.places), "{}", output.text());
    Ok(stage)
}

fn are_apart(places: &BTreeMap<String, (u32, u32)>) -> bool {
    let mut sorted = Vec::from_iter(places.values());
    sorted.sort_unstable();
    sorted.windows(2).all(|pair| pair[0] != pair[1])
}

fn mapped(map: &str) -> Options {
    let parsed: BindingMap = map.parse().unwrap();
    assert_eq!(parsed.rule_texts().join(","), map);
    Options::default().with_bindings(parsed)
}

/// Converts a stage that uses all of each resource.
fn use_all(resources: &[Declared], options: &Options) -> Result<Stage, Error> {
    let whole = |it| (it, Vec::from_iter(0..Declared::count(it)));
    convert(&Vec::from_iter(resources.iter().map(whole)), options)
}

/// Checks each place, and the one warning if there is to be one.
#[track_caller]
fn check(resources: &[Declared], options: &Options, right: &str, warning: Option<&str>) {
    let Stage { places, warnings } = use_all(resources, options).unwrap();
    let places = places.iter();
    let shown = Vec::from_iter(places.map(|(name, (set, at))| format!("{name}={set}:{at}")));
    assert_eq!(shown.join(" "), right);
    assert_eq!(warnings.len(), warning.iter().len(), "{warnings:?}");
    for (found, part) in warnings.iter().zip(warning) {
        assert!(found.contains(part) && found.contains("`--bind"), "{found}");
    }
}

#[test]
fn the_rule_counts_from_a_resource_s_own_binding() {
    let plain = &Options::default();
    check(
        &[declared("t", Kind::Pair, 1, 3)],
        plain,
        "t=1:3 t_smp=1:503",
        None,
    );
    check(
        &[declared("t", Kind::Shadow, 1, 3)],
        plain,
        "t=1:3 t_sampler=1:503",
        None,
    );
    let right = "t_0=0:2 t_0_sampler=0:502 t_1=0:665 t_1_sampler=0:165";
    check(
        &[declared("t", Kind::Combined, 0, 2).array(2)],
        plain,
        right,
        None,
    );
    let right = "t_0=0:2 t_1=0:665 t_smp_0=0:502 t_smp_1=0:165";
    check(
        &[declared("t", Kind::Pair, 0, 2).array(2)],
        plain,
        right,
        None,
    );
    let options = (plain.clone().with_sampler_offset(10).with_element_stride(4))
        .with_element_offset(20)
        .with_element_sampler_offset(40);
    let right = "t_0=0:2 t_0_sampler=0:12 t_1=0:29 t_1_sampler=0:49";
    check(
        &[declared("t", Kind::Combined, 0, 2).array(2)],
        &options,
        right,
        None,
    );
}

#[test]
fn what_another_file_may_place_otherwise_is_warned_of() {
    let plain = &Options::default();
    let two_ways = [declared("t", Kind::TwoWays, 0, 3)];
    let right = "t=0:3 t_sampler=0:503 t_sampler_comparison=0:553";
    check(&two_ways, plain, right, Some("is now two"));
    let right = "t=0:3 t_sampler=0:503 t_sampler_comparison=0:13";
    check(
        &two_ways,
        &plain.clone().with_second_offset(10),
        right,
        Some("is now two"),
    );
    check(&two_ways, &mapped("@comparison=+10"), right, None);

    // HLSL's registers t0, s0 and b0, with no shifts.
    let registers = [
        declared("t", Kind::Pair, 0, 0),
        declared("b", Kind::Uniform, 0, 0),
    ];
    let right = "b=0:0 t=0:550 t_smp=0:500";
    check(&registers, plain, right, Some("another has its binding"));
    let shifts = &mapped("@texture=+16,@sampler=+32");
    check(&registers, shifts, "b=0:0 t=0:16 t_smp=0:32", None);

    let taken = [
        declared("t", Kind::Combined, 0, 0),
        declared("b", Kind::Uniform, 0, 500),
    ];
    check(
        &taken,
        plain,
        "b=0:500 t=0:0 t_sampler=0:501",
        Some("no room"),
    );
    let high = [declared("t", Kind::Texture, 0, 100).array(2)];
    check(&high, plain, "t_0=0:100 t_1=0:609", Some("no room"));
    check(&high, &mapped("t[]=0:100"), "t_0=0:100 t_1=0:101", None);
    let past = [declared("b", Kind::Uniform, 0, 3001)];
    check(&past, plain, "b=0:3001", Some("past 999"));
    check(&past, &mapped("0:3000-3999=0:30"), "b=0:31", None);

    let mut unbound = [declared("t", Kind::Combined, 0, 0)];
    unbound[0].at = None;
    check(
        &unbound,
        plain,
        "t=0:72 t_sampler=0:572",
        Some("no binding"),
    );
    check(&unbound, &mapped("t=2:1"), "t=2:1 t_sampler=2:501", None);
}

#[test]
fn a_map_places_anything() {
    let all = [
        declared("a", Kind::Combined, 0, 1).array(2),
        declared("b", Kind::Storage, 1, 0),
        declared("p", Kind::Push, 0, 0),
    ];
    for (map, right) in [
        ("7:7=0:1,nobody=0:1", ["0:1 0:501 0:633 0:133", "1:0 0:999"]),
        ("0:1=2:0", ["2:0 2:500 2:601 2:101", "1:0 0:999"]),
        ("0=1,1=0", ["1:1 1:501 1:633 1:133", "0:0 0:999"]),
        ("=+1,@push=3:0", ["0:2 0:502 0:665 0:165", "1:1 3:0"]),
        ("a[1]=0:9,p=0:8", ["0:1 0:501 0:9 0:509", "1:0 0:8"]),
        (
            "0:1[1]@sampler=0:9,b=1:4",
            ["0:1 0:501 0:633 0:9", "1:4 0:999"],
        ),
        (
            "[]@sampler=0:20,a[]=0:10",
            ["0:10 0:21 0:11 0:22", "1:0 0:999"],
        ),
        (
            "@storage=2,@texture=-1",
            ["0:0 0:501 0:601 0:133", "2:0 0:999"],
        ),
    ] {
        let Stage { places, warnings } = use_all(&all, &mapped(map)).unwrap();
        let shown = Vec::from_iter(places.values().map(|(set, at)| format!("{set}:{at}")));
        assert_eq!(shown.join(" "), right.join(" "), "{map}");
        assert!(warnings.is_empty(), "{map}: {warnings:?}");
    }
    // A buffer goes by its block's name too, and the map comes before the older option.
    let elsewhere = PushConstants::UniformAt {
        group: 3,
        binding: 3,
    };
    let options = mapped("Data=2:2").with_push_constants(elsewhere);
    check(&all[2..], &options, "p=2:2", None);
}

#[test]
fn a_map_that_cannot_be_followed_is_refused() {
    let all = [
        declared("t", Kind::Combined, 0, 1),
        declared("b", Kind::Uniform, 1, 1),
    ];
    for (map, part) in [
        ("1=0", "the uniform buffer \"b\" from 1:1 and the texture"),
        ("t=2:0,b=2:0", "would both be at 2:0"),
        ("@sampler=+0", "the sampler \"t\" from 0:1 and the texture"),
        ("b=-2", "below 0"),
        ("=0:4294967295", "past 32 bits"),
    ] {
        let message = use_all(&all, &mapped(map)).unwrap_err().to_string();
        assert!(
            message.contains(part) && message.contains("--bind"),
            "{map}: {message}"
        );
    }
    for text in [
        "", "0:1", "0:1=", "0:=1", "0:3-2=1", "a[=1", "a[x]=1", "@tex=1", "0=1,", "0=a",
    ] {
        assert!(text.parse::<BindingMap>().is_err(), "{text}");
    }
}

#[test]
fn an_array_with_no_length_needs_one_that_holds_its_indices() {
    let textures = declared("t", Kind::Combined, 0, 0).array(0);
    let buffers = declared("b", Kind::Storage, 0, 1).array(0);
    let with = |lengths: &[(&str, u32)]| {
        let add = |options: Options, &(which, length): &(&str, u32)| {
            options.with_array_length(which.parse().unwrap(), length)
        };
        let options = lengths.iter().fold(Options::default(), add);
        convert(&[(&textures, vec![2]), (&buffers, vec![5])], &options)
    };
    for enough in [
        &[("", 6)][..],
        &[("", 3), ("0:1", 6)],
        &[("t", 3), ("@storage", 9)],
    ] {
        let places = Vec::from_iter(with(enough).unwrap().places.into_values());
        assert_eq!(places, [(0, 637), (0, 602), (0, 102)]);
    }
    for short in [
        &[][..],
        &[("b", 6)],
        &[("", 5)],
        &[("", 6), ("t", 2)],
        &[("", 0)],
    ] {
        let refusal = with(short).unwrap_err();
        assert_eq!(refusal.feature(), "an array of resources with no length");
        assert!(refusal.to_string().contains("--array-length"), "{refusal}");
    }
}

#[test]
fn a_set_that_overflows_still_converts() {
    let long = [declared("t", Kind::Combined, 0, 0).array(600)];
    let stage = use_all(&long, &Options::default()).unwrap();
    assert_eq!(stage.places.len(), 1200);
    assert!(stage.warnings.iter().any(|it| it.contains("past 999")));
}

/// The declarations of a pipeline, each at a binding of its own below `bindings`. With each go two
/// masks of the elements that the two stages use, or `None` where a stage does not declare it.
fn pipeline(
    bindings: u32,
    longest: u32,
) -> impl Strategy<Value = Vec<(Declared, [Option<u64>; 2])>> {
    use Kind::{Combined, Pair, Shadow, Storage, Texture, Uniform};
    let kind = prop::sample::select(&[Uniform, Storage, Texture, Combined, Shadow, Pair]);
    let mask = || prop::option::of(prop_oneof![Just(0), Just(u64::MAX), any::<u64>()]);
    let resource = (kind, prop::option::of(1..=longest), [mask(), mask()]);
    let resources = prop::collection::btree_map((0..2u32, 0..bindings), resource, 1..8);
    (resources, [mask(), mask()]).prop_map(|(resources, push)| {
        let bound = resources
            .into_iter()
            .map(|((set, at), (kind, length, masks))| {
                let plain = declared(&format!("r{set}x{at}x"), kind, set, at);
                (Declared { length, ..plain }, masks)
            });
        bound
            .chain([(declared("p", Kind::Push, 0, 0), push)])
            .collect()
    })
}

fn stages(pipeline: &[(Declared, [Option<u64>; 2])], options: &Options) -> [Stage; 2] {
    [0, 1].map(|stage| {
        let own = pipeline.iter().filter_map(|(resource, masks)| {
            let mask = masks[stage]?;
            let used = (0..resource.count()).filter(|it| mask >> it & 1 == 1);
            Some((resource, used.collect()))
        });
        let mut own = Vec::from_iter(own);
        // Nor may the order of declarations count.
        if stage == 1 {
            own.reverse();
        }
        convert(&own, options).unwrap()
    })
}

/// Whether one layout serves both: each resource has one place, and each place one resource.
fn agree([first, second]: &[Stage; 2]) -> bool {
    let mut all = first.places.clone();
    let mut places = second.places.iter();
    places.all(|(name, at)| all.entry(name.clone()).or_insert(*at) == at) && are_apart(&all)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn stages_within_the_rule_s_room_agree(pipeline in pipeline(12, 32)) {
        let stages = stages(&pipeline, &Options::default());
        prop_assert!(agree(&stages), "{stages:?}");
        for stage in &stages {
            prop_assert!(stage.warnings.is_empty() && stage.places.values().all(|it| it.1 < 1000));
        }
    }

    #[test]
    fn any_stages_agree_or_are_warned(
        pipeline in prop_oneof![pipeline(16, 40), pipeline(100, 3)],
        map in prop::sample::select(&["7=7", "0=1,1=0", "0:0-99=2:0", "@storage=3,@push=2:0"]),
    ) {
        let stages = stages(&pipeline, &mapped(map));
        let is_warned = stages.iter().any(|it| !it.warnings.is_empty());
        prop_assert!(agree(&stages) || is_warned, "{stages:?}");
    }
}

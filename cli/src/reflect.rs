//! `shir reflect`.

use std::path::PathBuf;

use ir_reflect::{DataType, Element, EntryPoint, Port, Reflection, Struct};

use crate::failure::{Failure, Remarks, Result};
use crate::format::Format;
use crate::load::{LoadArgs, open};
use crate::output;
use crate::wgsl_input::{Goal, Pipeline};

const EXAMPLES: &str = "\
Examples:
  shir reflect shader.spv
  shir reflect shader.spv --json > shader.json";

/// A longer cell pushes the rest of its own row aside, and does not widen the column.
const WIDEST_COLUMN: usize = 40;

/// Show what each entry point needs from its pipeline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A shader, or `-` for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (goal, mut remarks) = (Goal::Write(Format::Shir), Remarks::default());
    let opened = open(&args.input, &args.load)?;
    let module = opened.specialized(&args.input, Pipeline::default(), goal, &mut remarks)?;
    remarks.report();
    let reflection =
        ir_reflect::reflect(&module).map_err(|error| Failure::in_file(&args.input, error))?;
    let text = if args.json {
        serde_json::to_string(&reflection).map_err(Failure::refused)? + "\n"
    } else {
        report(&reflection)
    };
    output::print(text.as_bytes())
}

fn report(reflection: &Reflection) -> String {
    if reflection.entry_points.is_empty() {
        return "no entry points\n".into();
    }
    let entry_points = reflection.entry_points.iter().flat_map(entry_point);
    let structs = reflection.structs.iter().enumerate().map(struct_layout);
    let paragraphs: Vec<_> = entry_points
        .chain(structs)
        .filter(|it| !it.is_empty())
        .collect();
    paragraphs.join("\n")
}

fn entry_point(entry: &EntryPoint) -> [String; 6] {
    let mut title = format!("{} entry point {:?}", entry.stage_name(), entry.name);
    if let Some(size) = entry.workgroup_size {
        let axis = |axis: usize| specialized(size[axis], entry.workgroup_size_spec_ids[axis]);
        title += &format!(", workgroup size {} x {} x {}", axis(0), axis(1), axis(2));
    }
    let bindings = entry.bindings.iter().map(|it| {
        let count = it.count.map(|count| specialized(count, it.count_spec_id));
        [
            format!("{}:{}", it.set, it.binding),
            cell(it.name.as_ref()),
            it.ty.name.clone(),
            it.kind.to_string(),
            count.unwrap_or_else(|| "any".into()),
            it.access.to_string(),
        ]
    });
    let push_constants = entry.push_constants.iter().map(|it| {
        [
            cell(it.name.as_ref()),
            it.ty.name.clone(),
            it.offset.to_string(),
            cell(it.size),
        ]
    });
    let spec_constants = entry.spec_constants.iter().map(|it| {
        let default = it
            .default
            .map_or(format!("{:#x}", it.default_bits), |it| it.to_string());
        [
            it.id.to_string(),
            cell(it.name.as_ref()),
            it.ty.name.clone(),
            default,
        ]
    });
    [
        title + "\n",
        table(
            ["set:binding", "name", "type", "kind", "count", "access"],
            bindings,
        ),
        table(["push constants", "type", "offset", "size"], push_constants),
        table(["constant id", "name", "type", "default"], spec_constants),
        table(
            ["input", "name", "type", "used"],
            entry.inputs.iter().map(port),
        ),
        table(
            ["output", "name", "type", "used"],
            entry.outputs.iter().map(port),
        ),
    ]
}

fn port(port: &Port) -> [String; 4] {
    let mut place = place(port.built_in, port.location, port.component);
    place.extend(port.index.map(|index| format!(" index {index}")));
    let used = if port.used { "yes" } else { "no" };
    [
        place,
        cell(port.name.as_ref()),
        port.ty.name.clone(),
        used.into(),
    ]
}

fn place(
    built_in: Option<ir_core::BuiltIn>,
    location: Option<u32>,
    component: Option<u32>,
) -> String {
    match (location, component) {
        (Some(location), Some(component)) => format!("location {location}.{component}"),
        (Some(location), None) => format!("location {location}"),
        (None, _) => cell(built_in),
    }
}

fn struct_layout((index, layout): (usize, &Struct)) -> String {
    let name = layout
        .name
        .as_ref()
        .map_or(format!("struct_{index}"), |it| disarm(it));
    let members = layout.members.iter();
    if members.clone().all(|it| it.offset.is_none()) {
        let rows = members.map(|it| {
            let place = place(it.built_in, it.location, it.component);
            [place, cell(it.name.as_ref()), it.ty.name.clone()]
        });
        return format!("struct {name}\n{}", table(["place", "name", "type"], rows));
    }
    let rows = members.map(|it| {
        [
            cell(it.offset),
            cell(it.name.as_ref()),
            it.ty.name.clone(),
            cell(it.ty.size),
            strides(&it.ty),
        ]
    });
    let rows = table(["offset", "name", "type", "size", "strides"], rows);
    format!("struct {name}, size {}\n{rows}", cell(layout.size))
}

/// From the outermost array in to a matrix's columns or rows.
fn strides(ty: &DataType) -> String {
    let mut strides: Vec<_> = ty.arrays.iter().map(|it| cell(it.stride)).collect();
    if let Element::Matrix {
        matrix_stride,
        row_major,
        ..
    } = ty.element
    {
        strides.push(cell(matrix_stride) + if row_major { " by row" } else { " by column" });
    }
    strides.join(", ")
}

fn specialized(number: impl Into<u64>, id: Option<u32>) -> String {
    let number = number.into();
    id.map_or(number.to_string(), |id| format!("{number} (constant {id})"))
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |it| it.to_string())
}

/// A name from a shader must not start a line or steer the terminal.
fn disarm(text: &str) -> String {
    text.escape_debug().to_string()
}

/// Aligned columns, or nothing if there are no rows.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut lines = vec![headings.map(String::from)];
    lines.extend(rows.map(|row| row.map(|it| disarm(&it))));
    if lines.len() == 1 {
        return String::new();
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = lines.iter().map(|line| line[column].chars().count());
        widths.filter(|&it| it <= WIDEST_COLUMN).max().unwrap_or(0)
    });
    let line = |cells: &[String; N]| {
        let cells = cells
            .iter()
            .zip(widths)
            .map(|(it, width)| format!("  {it:width$}"));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

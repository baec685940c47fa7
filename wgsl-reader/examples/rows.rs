//! Scratch: reads JSON lines of `code` (and `constants`), and answers each with a line.
//! `check` gives verdicts. `spirv DIR` also lowers, and writes DIR/LINE.spv. `ir FILE` prints IR.
use std::io::BufRead;
fn main() {
    let args: Vec<String> = std::env::args().collect();
    if args[1] == "ir" {
        let text = std::fs::read_to_string(&args[2]).unwrap();
        match wgsl_reader::read_with(&text, &Default::default()) {
            Ok(it) => println!(
                "{}{:?} {:?}",
                it.module,
                it.warnings,
                ir_core::validate(&it.module).map_err(|e| e.to_string())
            ),
            Err(error) => println!("{error}"),
        }
        return;
    }
    for (index, line) in std::io::stdin().lock().lines().enumerate() {
        let row: serde_json::Value = serde_json::from_str(&line.unwrap()).unwrap();
        let answer = std::panic::catch_unwind(|| {
            let (code, mut options) = (
                row["code"].as_str().unwrap(),
                wgsl_reader::Options::default(),
            );
            let warnings = match wgsl_reader::check(code, &options) {
                Ok(warnings) => warnings
                    .iter()
                    .map(|it| it.message().to_string())
                    .collect::<Vec<_>>(),
                Err(error) => return serde_json::json!({"ok": false, "error": error.to_string()}),
            };
            let mut answer = serde_json::json!({"ok": true, "warnings": warnings});
            if args[1] == "spirv" {
                let words = wgsl_reader::read(code)
                    .map_err(|e| e.to_string())
                    .and_then(|module| {
                        ir_core::validate(&module).map_err(|e| e.to_string())?;
                        spirv_writer::write(&module).map_err(|e| e.to_string())
                    });
                match words {
                    Ok(words) => {
                        let bytes: Vec<u8> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
                        std::fs::write(format!("{}/{index}.spv", args[2]), bytes).unwrap();
                    }
                    Err(error) => answer["lowering"] = error.into(),
                }
            }
            if let Some(constants) = row["constants"].as_object() {
                options = options.with_fixed_overrides(true);
                for (key, value) in constants {
                    options = options.with_override(key, value.as_f64().unwrap());
                }
                let result = wgsl_reader::check(code, &options);
                answer["pipeline"] = result.is_ok().into();
                if let Err(error) = result {
                    answer["error"] = error.to_string().into();
                }
            }
            answer
        });
        println!(
            "{}",
            answer.unwrap_or_else(|_| serde_json::json!({"ok": null, "error": "panic"}))
        );
    }
}

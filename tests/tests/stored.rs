//! Text that a release wrote still opens, and still means the SPIR-V beside it.

use std::fs;
use std::path::Path;

#[test]
fn every_stored_file_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../api/text");
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let mut count = 0;
    for path in paths.filter(|it| it.extension().is_some_and(|it| it == "shir")) {
        let text = fs::read_to_string(&path).unwrap();
        let module = ir_core::parse(&text).unwrap_or_else(|it| panic!("{path:?}: {it}"));
        ir_core::validate(&module).unwrap_or_else(|it| panic!("{path:?}: {it}"));
        // Both go through today's writer, so that it stays free to number and order as it likes.
        let assembly = fs::read_to_string(path.with_extension("spvasm")).unwrap();
        let meant = spirv_reader::read(&spirv_syntax::assemble(&assembly).unwrap()).unwrap();
        let is_same = spirv_writer::write(&module).unwrap() == spirv_writer::write(&meant).unwrap();
        assert!(is_same, "{path:?} now means something else");
        count += 1;
    }
    assert!(count >= 5, "found only {count} files");
}

//! Tells raw bytes from a file in some format, whose bytes would only look like data.

use std::path::Path;

use crate::failure::warn;

/// Before a path, this says that the file is raw bytes whatever it looks like.
pub(super) const PREFIX: &str = "raw:";

/// How much of a file is looked at.
const HEAD_BYTES: usize = 4_096;

const TEXT: &str = "text";
pub(super) const NUMPY: &str = "a NumPy array";
pub(super) const PNG: &str = "a PNG picture";
pub(super) const PICTURE: &str = "a picture";
pub(super) const ARCHIVE: &str = "an archive";

type Extensions = &'static [(&'static str, &'static [&'static str])];

const EXTENSIONS: Extensions = &[
    (
        TEXT,
        &[
            "txt", "text", "hex", "md", "xml", "yaml", "yml", "toml", "jsonl", "ndjson",
        ],
    ),
    ("JSON", &["json"]),
    ("a table of text", &["csv", "tsv"]),
    ("a spreadsheet", &["xlsx", "xls", "ods"]),
    (NUMPY, &["npy"]),
    (ARCHIVE, &["npz"]),
    (PNG, &["png"]),
    (
        PICTURE,
        &[
            "jpg", "jpeg", "gif", "bmp", "webp", "tga", "tif", "tiff", "ppm", "pgm", "exr", "hdr",
            "dds", "ktx", "ktx2",
        ],
    ),
];

/// These are never written, but are read as raw bytes: a shader may unpack one, and raw points or
/// matrices may well be named `.pt` or `.mat`.
const DOUBTFUL_EXTENSIONS: Extensions = &[
    (ARCHIVE, &["zip", "gz", "tar", "xz", "zst", "7z"]),
    (
        "a file of arrays",
        &[
            "h5",
            "hdf5",
            "mat",
            "pkl",
            "pt",
            "pth",
            "safetensors",
            "parquet",
        ],
    ),
    ("a document", &["pdf", "html", "htm"]),
    ("a film", &["mp4", "webm", "mov", "avi"]),
    (
        PICTURE,
        &[
            "avif", "heic", "jxl", "jfif", "qoi", "pfm", "pbm", "pnm", "pam", "ico", "psd", "svg",
            "apng",
        ],
    ),
];

const SIGNATURES: &[(&str, &[u8])] = &[(NUMPY, b"\x93NUMPY"), (PNG, b"\x89PNG\r\n\x1a\n")];

const JPEG_SIGNATURE: &[u8] = b"\xff\xd8\xff\xe0\0\x10JFIF";

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    let own = path.extension();
    own.is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Whether the name says that a file is raw bytes.
pub(super) fn is_named_raw(path: &Path) -> bool {
    has_extension(path, "bin") || has_extension(path, "raw")
}

/// The format that a file's name promises, in words.
pub(super) fn format_by_name(path: &Path) -> Option<&'static str> {
    plain_format_by_name(path).or_else(|| look_up(DOUBTFUL_EXTENSIONS, path))
}

/// The same, if nobody would give raw bytes that name.
pub(super) fn plain_format_by_name(path: &Path) -> Option<&'static str> {
    look_up(EXTENSIONS, path)
}

/// Whether a file may be raw bytes, though it hints at a format. If so, a warning says how it is read.
pub(super) fn take_in_doubt(path: &Path, bytes: &[u8]) -> bool {
    let by_contents = bytes.starts_with(JPEG_SIGNATURE).then_some(PICTURE);
    let is_plain = plain_format_by_name(path)
        .or_else(|| format_by_contents(path, bytes))
        .is_some();
    let hint = look_up(DOUBTFUL_EXTENSIONS, path)
        .or(by_contents)
        .filter(|_| !is_plain);
    if let Some(format) = hint {
        let name = path.display();
        warn(format_args!(
            "{name}: this seems to be {format}, but is read as raw bytes; if that is meant, give `{PREFIX}{name}`"
        ));
    }
    hint.is_some()
}

fn look_up(extensions: Extensions, path: &Path) -> Option<&'static str> {
    let mut formats = extensions.iter();
    let found = formats.find(|(_, all)| all.iter().any(|it| has_extension(path, it)));
    found.map(|&(format, _)| format)
}

/// The format that a file plainly has, in words.
///
/// Raw bytes can all be printable, and a shader may well work on words. So only numbers count as
/// text under any name, and other lines do unless the name says that they are raw.
pub(super) fn format_by_contents(path: &Path, bytes: &[u8]) -> Option<&'static str> {
    if let Some(&(format, _)) = SIGNATURES.iter().find(|(_, it)| bytes.starts_with(it)) {
        return Some(format);
    }
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let (text, encoding, _) = encoding_rs::UTF_8.decode(head);
    // The head may end within a character.
    let cut = text.strip_suffix(char::REPLACEMENT_CHARACTER);
    let text = cut.filter(|_| head.len() < bytes.len()).unwrap_or(&text);
    if text.contains(|it: char| it.is_control() && !"\t\r\n".contains(it)) {
        return None;
    }
    // A table's heading may be in a spreadsheet's own encoding.
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let (_, rows) = text.split_once('\n')?;
        let is_table = rows.is_ascii() && rows.contains('\n') && is_list_of_numbers(rows);
        return is_table.then_some(TEXT);
    }
    let has_lines = encoding == encoding_rs::UTF_8
        && text.contains('\n')
        && text.contains(|it: char| it.is_ascii_alphanumeric());
    (is_list_of_numbers(text) || has_lines && !is_named_raw(path)).then_some(TEXT)
}

/// A header or a JSON key may stand among them, unless the text is so short that chance made it.
fn is_list_of_numbers(text: &str) -> bool {
    const SHORT: usize = 8;
    let is_separator = |it: char| it.is_whitespace() || ",;:|[]{}()\"".contains(it);
    let is_number = |word: &str| {
        // A dump has hexadecimal bytes or words with no prefix, and source code has suffixes.
        let word = word.to_ascii_lowercase();
        let is_dumped = text.len() >= SHORT && word.len().is_power_of_two() && word.len() > 1;
        let hex = word.strip_prefix("0x").or(is_dumped.then_some(&word));
        let hex = hex.map(|it| u64::from_str_radix(it.trim_end_matches(['u', 'l']), 16));
        let decimal = word
            .strip_suffix(['f', 'h', 'u', 'l'])
            .filter(|_| text.len() >= SHORT);
        let is_decimal = |it: &str| it.parse::<f64>().is_ok();
        is_decimal(&word) || decimal.is_some_and(is_decimal) || hex.is_some_and(|it| it.is_ok())
    };
    let words = text.split(is_separator).filter(|it| !it.is_empty());
    let numbers = words.clone().filter(|it| is_number(it)).count();
    let others = words.count() - numbers;
    let allowed = if text.len() < SHORT { 0 } else { numbers };
    numbers > 0 && others <= allowed && text.contains(is_separator)
}

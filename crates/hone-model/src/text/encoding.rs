use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

use super::SourceText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// What is not Unicode. Every byte maps to a character and back, so any code page survives an edit.
    Windows1252,
}

impl SourceText {
    /// Reads bytes as the compiler does: by their byte order mark, else as UTF-8, else as Windows-1252.
    pub fn decode(bytes: Vec<u8>) -> Self {
        if let Some((marked, mark_length)) = encoding_rs::Encoding::for_bom(&bytes) {
            let (text, had_errors) = marked.decode_without_bom_handling(&bytes[mark_length..]);
            let encodings =
                [(UTF_8, Encoding::Utf8WithBom), (UTF_16LE, Encoding::Utf16Le), (UTF_16BE, Encoding::Utf16Be)];
            let encoding = encodings.iter().find(|(known, _)| *known == marked).map_or(Encoding::Utf8, |found| found.1);
            return Self { is_lossless: !had_errors, ..Self::new(text.into_owned(), encoding) };
        }
        match String::from_utf8(bytes) {
            Ok(text) => Self::new(text, Encoding::Utf8),
            Err(error) => Self::new(
                WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned(),
                Encoding::Windows1252,
            ),
        }
    }

    /// The bytes to store, or why there are none that keep the rest of the file as it is.
    pub fn encode(&self) -> Result<Vec<u8>, &'static str> {
        if !self.is_lossless {
            return Err("it holds bytes that are invalid in the encoding that its byte order mark declares");
        }
        let marked_units = || std::iter::once(0xFEFF).chain(self.text.encode_utf16());
        Ok(match self.encoding {
            Encoding::Utf8 => self.text.clone().into_bytes(),
            Encoding::Utf8WithBom => format!("\u{FEFF}{}", self.text).into_bytes(),
            Encoding::Utf16Le => marked_units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked_units().flat_map(u16::to_be_bytes).collect(),
            Encoding::Windows1252 => match WINDOWS_1252.encode(&self.text) {
                (_, _, true) => return Err("its legacy code page cannot hold the new text; save it as UTF-8 first"),
                (bytes, _, false) => bytes.into_owned(),
            },
        })
    }
}

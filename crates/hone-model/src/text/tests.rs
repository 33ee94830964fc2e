use super::*;

fn random_text(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 8] = ["a", "bc", " ", "\n", "\r\n", "é", "😀", "x;\n"];
    (0..random.usize(..30)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn any_bytes_come_back_unchanged_or_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    for mark in [&b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"] {
        for _ in 0..500 {
            let mut bytes = mark.to_vec();
            bytes.extend((0..random.usize(..6)).map(|_| random.u8(..)));
            match SourceText::decode(bytes.clone()).encode() {
                Ok(encoded) => assert_eq!(encoded, bytes),
                Err(_) => assert!(!mark.is_empty(), "{bytes:?}"),
            }
        }
    }
}

#[test]
fn text_that_a_legacy_code_page_lacks_is_refused() {
    let text = SourceText::decode(b"caf\xE9".to_vec());
    assert_eq!(text.as_str(), "café");
    assert!(text.edited(&[TextEdit::new(Span::new(0, 0), "Ω")]).unwrap().encode().is_err());
}

#[test]
fn offsets_agree_with_utf16() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let text = SourceText::new(random_text(&mut random), Encoding::Utf8);
        for (byte, character) in text.as_str().char_indices().filter(|(_, character)| *character != '\n') {
            let before = &text.as_str()[..byte];
            let span = text.span_of(byte..byte + character.len_utf8());
            assert_eq!(span, Span::new(before.encode_utf16().count() as u32, character.len_utf16() as u32));
            assert_eq!(text.bytes_of(span).start, byte);
            assert_eq!(text.position(span.start).line as usize, before.matches('\n').count() + 1);
            assert_eq!(text.offset(text.position(span.start)), Some(span.start));
        }
    }
}

#[test]
fn edits_reach_the_target_and_leave_line_ends_alone() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let (text, target) = (SourceText::new(random_text(&mut random), Encoding::Utf8), random_text(&mut random));
        let edited = text.edited(&text.edits_towards(&target)).unwrap();
        assert_eq!(edited.as_str().replace("\r\n", "\n"), target.replace("\r\n", "\n"));
        assert_eq!(text.edits_towards(&text.as_str().replace("\r\n", "\n")), []);
    }
}

#[test]
fn a_name_is_found_however_its_letters_are_written() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..500 {
        let mut written = String::new();
        for letter in "Tötal".chars() {
            let code = u32::from(letter);
            let escapes =
                [format!("\\u{code:04X}"), format!("\\U{code:08x}"), format!("&#{code};"), format!("&#x{code:x};")];
            written += escapes.get(random.usize(..8)).unwrap_or(&letter.to_string());
            written += ["\u{AD}", "\\u200D"].get(random.usize(..12)).filter(|_| letter != 'l').unwrap_or(&"");
        }
        let [before, after] = [(); 2].map(|()| [" ", ".", "@", "&#;"][random.usize(..4)]);
        let text = SourceText::new(format!("\\u12 &#{before}{written}{after}&#x"), Encoding::Utf8);
        let found: Vec<_> = text.find_name("Tötal").map(|bytes| &text.as_str()[bytes]).collect();
        assert_eq!((found, &*value_of(&written)), (vec![written.as_str()], "Tötal"), "{}", text.as_str());
    }
}

use hone_testkit::{Client, Fixture, Hone, Server};
use serde_json::json;

#[test]
fn a_header_goes_through_review_and_commit() {
    let fixture = Fixture::new(
        "
        //- App/App.csproj
        //- App/Done.cs
        // (c) Shop
        class Done;
        //- App/Form.Designer.cs
        class Form;
        ",
    );
    fixture.write("App/Windows.cs", "\u{feff}class Windows;\r\n");
    let mut hone = Hone::default();
    hone.binary = env!("CARGO_BIN_EXE_hone-file-header").into();
    let mut server = Server::start_with(hone, &["--operational-mode", "approval-required"], Client::default());
    server.open_workspace(&fixture);
    let (header, mut expected) = (json!({ "header": "(c) Shop" }), fixture.snapshot());
    assert_eq!(server.ok("find-missing-headers", header.clone())["files"]["items"], json!(["App/Windows.cs"]));

    server.ok("transaction-start", json!({}));
    server.ok("add-file-header", header.clone());
    assert_eq!(server.ok("add-file-header", header)["staged"], false);
    let review = server.ok("transaction-review", json!({}));
    assert_eq!(review["provenance"][0]["operation"], "add-file-header");
    assert_eq!(fixture.snapshot(), expected);

    server.choose("approve-this-receipt");
    server.ok("transaction-commit", json!({ "receiptId": review["receiptId"] }));
    expected.insert("App/Windows.cs".into(), "\u{feff}// (c) Shop\r\n\r\nclass Windows;\r\n".into());
    assert_eq!(fixture.snapshot(), expected);
}

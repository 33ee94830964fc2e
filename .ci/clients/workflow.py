"""The official Python client renames a symbol, declining the commit and then approving it, on both protocols.

Usage: workflow.py SAMPLE HONE [FLAG...]
"""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

SAMPLE, HONE, *FLAGS = sys.argv[1:]


async def rename(scratch: Path, negotiation: str, version: str, mode: str, reply_flags: list[str]) -> None:
    root = shutil.copytree(SAMPLE, scratch / "shop")
    order = root / "src/Shop.Domain/Order.cs"
    approval = "approve-this-receipt" if mode == "approval-required" else "commit-once"
    answers = [ElicitResult(action="decline"), ElicitResult(action="accept", content={"choice": approval})]

    async def answer(_context: Any, params: Any) -> ElicitResult:
        assert "Order.cs" in params.message, params.message
        return answers.pop(0)

    arguments = ["serve", "--operational-mode", mode, "--state-directory", str(scratch / "state"), *FLAGS, *reply_flags]
    server = StdioServerParameters(command=HONE, args=arguments)
    async with Client(server, mode=negotiation, elicitation_callback=answer) as client:
        assert client.protocol_version == version, client.protocol_version

        async def call(tool: str, failure: str | None = None, **arguments: Any) -> Any:
            envelope = (await client.call_tool(tool, arguments)).structured_content
            if envelope.get("error", {}).get("code") == "WorkspaceLoading":
                return await call(tool, failure, **arguments)
            assert envelope.get("error", {}).get("code") == failure, envelope
            return envelope

        await call("workspace-open", path=str(root / "Shop.slnx"))
        latest = await call("transaction-start")
        latest = await call("rename-symbol", expectedSnapshot=latest["snapshot"], symbol="Order.Total", newName="Subtotal")
        for direction in ["Undo", "Redo"]:
            latest = await call("transaction-history", expectedSnapshot=latest["snapshot"], direction=direction)
        commit = {"expectedSnapshot": latest["snapshot"]}
        if mode == "approval-required":
            shown = await call("transaction-review", includeDiff=True, **commit)
            commit["receiptId"] = shown["data"]["receiptId"]
        else:
            shown = await call("transaction-preview", includeDiff=True)
        assert "+    public decimal Subtotal" in str(shown), shown

        await call("transaction-commit", "TransactionCommitNotApproved", **commit)
        assert "Subtotal" not in order.read_text()
        await call("transaction-commit", **commit)
        assert "Subtotal" in order.read_text() and not answers


for negotiation, version in [("legacy", "2025-11-25"), ("auto", "2026-07-28")]:
    # The client checks each reply against its output schema, where one is published.
    with_schemas = ["--reply-format", "full", "--tool-output-schema-mode", "Full"]
    for mode, reply_flags in [("transactional", []), ("approval-required", with_schemas)]:
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(rename(Path(scratch), negotiation, version, mode, reply_flags))
        print(f"Python client, {version}, {mode}: ok")

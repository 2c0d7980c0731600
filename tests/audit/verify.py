"""Verifies an audit export, knowing only what docs/audit.md says of the format.

Usage: python3 verify.py EXPORT_DIR PUBLIC_KEY_BASE64...

Exits 0 if the export is whole, 1 at its first fault, and 3 if it cannot check. It shares no code
with Postern, and needs only the standard library and the `openssl` command, version 3.
"""

import base64
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ENTRY_FIELDS = (
    "version environment scope sequence recorded_at occurred_at recorded_by idempotency_key actor "
    "action target actor_key target_key actor_label target_label ip context previous_hash"
)
CHECKPOINT_FIELDS = "version environment scope sequence hash signed_at key_id"
ANCHOR_LABEL = b"postern.audit.anchor"
INTS = {"version", "sequence", "recorded_at", "occurred_at", "signed_at", "actor_key", "target_key"}
BYTES = {"actor_label", "target_label", "ip", "context", "previous_hash", "hash", "signature"}

# What comes before the 32 bytes of an Ed25519 public key in DER (RFC 8410).
DER_PREFIX = bytes.fromhex("302a300506032b6570032100")

Chain = tuple[str, str]


class Fault(Exception):
    """The export is not whole."""


def fault(chain: Chain, sequence: int, problem: str) -> Fault:
    return Fault(f"{chain[0]} {chain[1]}, sequence {sequence}: {problem}")


@dataclass(frozen=True)
class Line:
    """An entry, a checkpoint or an anchor."""

    chain: Chain
    sequence: int
    values: dict[str, bytes]
    encoded: bytes  # What is hashed or signed.


def decode(name: str, text: str) -> bytes:
    if name in BYTES:
        return base64.b64decode(text, validate=True)
    if name not in INTS:
        return text.encode()
    if not re.fullmatch(r"-?[0-9]+", text):
        raise ValueError(f"{name} is not a decimal string")
    return int(text).to_bytes(8, "big", signed=True)


def counted(value: bytes) -> bytes:
    return len(value).to_bytes(8, "big") + value


def parse(raw: bytes, label: bytes, fields: list[str], proof: str) -> Line:
    # A repeated or extra field would show a reader something that no hash covers.
    pairs = json.loads(raw.decode(), object_pairs_hook=tuple)
    if not isinstance(pairs, tuple) or sorted(n for n, _ in pairs) != sorted([*fields, proof]):
        raise ValueError("it is not an object with each of the format's fields once")
    texts = dict(pairs)
    if not all(isinstance(text, str) for text in texts.values()):
        raise ValueError("a value is not a string")
    version = "2" if label == ANCHOR_LABEL else "1"
    if texts["version"] != version:
        raise ValueError(f"its version is not {version}")
    values = {name: decode(name, text) for name, text in texts.items()}
    body = b"".join(values[name] if name in INTS else counted(values[name]) for name in fields)
    chain = (texts["environment"], texts["scope"])
    return Line(chain, int(texts["sequence"]), values, counted(label) + body)


def read(path: Path, label: bytes, fields: str, proof: str) -> Iterator[Line]:
    with path.open("rb") as file:
        for number, raw in enumerate(file, start=1):
            try:
                yield parse(raw, label, fields.split(), proof)
            except (ValueError, OverflowError) as error:
                raise Fault(f"{path.name}, line {number}: {error}") from error


def signature_holds(key: bytes, message: bytes, signature: bytes) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key").write_bytes(DER_PREFIX + key)
        Path(folder, "message").write_bytes(message)
        Path(folder, "signature").write_bytes(signature)
        command = ["openssl", "pkeyutl", "-verify", "-rawin", "-in", "message"]
        command += ["-pubin", "-keyform", "DER", "-inkey", "key", "-sigfile", "signature"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0 and "Signature Verification Failure" not in result.stdout:
        raise OSError(f"openssl failed: {result.stderr.strip()}")
    return result.returncode == 0


def verify(export: Path, keys: list[bytes]) -> None:
    """Raises Fault unless the export is whole. The numbers are those of the page's rules."""
    trusted = {hashlib.sha256(key).hexdigest()[:16].encode(): key for key in keys}
    entries = read(export / "entries.jsonl", b"postern.audit.entry", ENTRY_FIELDS, "hash")
    checkpoints = read(
        export / "checkpoints.jsonl", b"postern.audit.checkpoint", CHECKPOINT_FIELDS, "signature"
    )

    def check_signature(line: Line, noun: str) -> None:  # 4
        key = trusted.get(line.values["key_id"])
        if key is None:
            raise fault(line.chain, line.sequence, f"the {noun}'s key is not trusted")
        if not signature_holds(key, line.encoded, line.values["signature"]):
            raise fault(line.chain, line.sequence, f"the {noun}'s signature does not verify")

    signed: dict[tuple[Chain, int], set[bytes]] = {}
    for line in checkpoints:
        check_signature(line, "checkpoint")
        signed.setdefault((line.chain, line.sequence), set()).add(line.values["hash"])

    heads: dict[Chain, tuple[int, bytes]] = {}
    if (export / "anchors.jsonl").exists():
        for line in read(export / "anchors.jsonl", ANCHOR_LABEL, CHECKPOINT_FIELDS, "signature"):
            check_signature(line, "anchor")
            if line.chain in heads:
                raise fault(line.chain, line.sequence, "the chain has a second anchor")
            heads[line.chain] = (line.sequence, line.values["hash"])
    archived = sum(last for last, _ in heads.values())

    for line in entries:
        last, last_hash = heads.get(line.chain, (0, bytes(32)))
        digest = hashlib.sha256(line.encoded).digest()
        if line.sequence != last + 1:  # 1
            raise fault(line.chain, last + 1, "the entry is missing or out of order")
        if line.values["previous_hash"] != last_hash:  # 2
            raise fault(line.chain, line.sequence, "previous_hash is not the hash before it")
        if line.values["hash"] != digest:  # 3
            raise fault(line.chain, line.sequence, "the entry's fields do not make its hash")
        if signed.pop((line.chain, line.sequence), {digest}) != {digest}:  # 5
            raise fault(line.chain, line.sequence, "the entry's hash is not its checkpoint's")
        heads[line.chain] = (line.sequence, digest)

    if signed:  # 5
        chain, sequence = min(signed)
        raise fault(chain, sequence, "the checkpoint has no entry")
    count = sum(last for last, _ in heads.values()) - archived
    print(f"whole: {count} entries in {len(heads)} chains")


def main(arguments: list[str]) -> int:
    try:
        if len(arguments) < 2:
            raise ValueError("usage: verify.py EXPORT_DIR PUBLIC_KEY_BASE64...")
        if not all(re.fullmatch(r"[A-Za-z0-9+/]{43}=", key) for key in arguments[1:]):
            raise ValueError("a public key is 32 bytes in base64")
        verify(Path(arguments[0]), [base64.b64decode(key) for key in arguments[1:]])
    except Fault as error:
        print(f"not whole: {error}", file=sys.stderr)
        return 1
    except (OSError, ValueError) as error:
        print(f"cannot check: {error}", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

import csv
import io
import json
import os
import signal as signals
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from safetensors.torch import load_file

from nsqa.pipelines.demo import SAMPLE

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared/data"
TINY = ("--epochs", 2, "--hidden", 8)
NSQA = (sys.executable, "-m", "nsqa")


def dump_row(relation, head, tail, weight=2.0):
    head, tail = (end if "/" in end else f"/c/en/{end}" for end in (head, tail))
    details = json.dumps({"dataset": "/d/test", "weight": weight})
    return f"/a/[/r/{relation}/,{head}/,{tail}/]\t/r/{relation}\t{head}\t{tail}\t{details}\n"


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def jsonl(path, rows):
    return written(path, "".join(json.dumps(row) + "\n" for row in rows))


def sample_rows(split):
    with (SAMPLE / f"{split}.csv").open() as file:
        return list(csv.DictReader(file))


def many_questions(path, count):
    rows = sample_rows("train")
    numbered = ((n, rows[n % len(rows)]) for n in range(count))
    return jsonl(path, (row | {"context": f"{row['context']} Part {n}."} for n, row in numbered))


def scholarlyread_zip(splits):
    """An archive in the published layout, where train offsets count bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for split, rows in splits.items():
            table, spans = io.StringIO(), ""
            for row in rows:
                csv.writer(table, delimiter="\t").writerow(
                    (row["context"], row["answer"], row["question"])
                )
                before = row["context"].partition(row["answer"])[0]
                start = len(before.encode() if split == "train" else before)
                spans += f"{start} {start + len(row['answer'])}\n"
            archive.writestr(f"Data/{split.replace('train', 'Train')}.csv", table.getvalue())
            archive.writestr(f"Data/{split}_span.txt", spans)
    return content.getvalue()


def pdf_of(*pages):
    """A PDF with these lists of lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, lines in enumerate(pages):
        stream = "BT /F1 10 Tf 12 TL 50 750 Td " + "".join(f"({s}) Tj T* " for s in lines) + "ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {5 + 2 * n} 0 R "
            "/Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode()


def weights(commands, run):
    return load_file(commands.home / "runs" / run / "model.safetensors")


def _heed():
    """Tests that a shell runs in the background would pass on an ignored Ctrl-C."""
    signals.signal(signals.SIGINT, signals.SIG_DFL)


def kill_when(command, condition, signal=9):
    """Start a command, and signal it as soon as the condition holds."""
    words = list(map(str, command))
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=_heed) as process:
        while not condition():
            assert process.poll() is None, f"it ended too early: {process.stderr.read()}"
            time.sleep(0.002)
        process.send_signal(signal)
        return process.communicate(timeout=60)[1]


class IdBatcher:
    """Here, so that loader workers can import it."""

    def __call__(self, examples):
        return [example.id for example in examples]

    def width(self, example):
        return len(example.context_tokens)


def flip_a_bit(path, share):
    content = bytearray(path.read_bytes())
    content[int(len(content) * share)] ^= 4
    path.write_bytes(content)


def run_process(*arguments, **environment):
    command = (*NSQA, *map(str, arguments))
    return subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=200)

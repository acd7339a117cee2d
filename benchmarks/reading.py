"""Reading PDFs into blocks, against PDFium's plain text: python benchmarks/reading.py FOLDER"""

import gc
import sys
import time
from io import BytesIO
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium

from nsqa.pipelines.documents.library import parse_paper
from nsqa.pipelines.startup import GC_THRESHOLD

REPEATS = 3


def plain_text(content):
    with pdfium.PdfDocument(content) as document:
        return [page.get_textpage().get_text_range() for page in document]


def blocks(content):
    return parse_paper(content, "paper.pdf")


def seconds(function, content):
    began = time.process_time()
    function(content)
    return time.process_time() - began


def repeated(content, times):
    with pdfium.PdfDocument(content) as paper, pdfium.PdfDocument.new() as book:
        for _ in range(times):
            book.import_pages(paper)
        book.save(saved := BytesIO())
    return saved.getvalue()


def main(folder):
    gc.set_threshold(GC_THRESHOLD)  # as the command does
    papers = [path.read_bytes() for path in sorted(Path(folder).glob("*.pdf"))]
    first = seconds(blocks, papers[0])
    print(f"loading the dictionary, once   {first - seconds(blocks, papers[0]):6.2f} s")
    plain, ours = [], []
    for content in papers:
        plain.append(median(seconds(plain_text, content) for _ in range(REPEATS)))
        ours.append(median(seconds(blocks, content) for _ in range(REPEATS)))
    ratios = [own / base for own, base in zip(ours, plain, strict=True)]
    print(f"{len(papers)} papers as plain text  {sum(plain):6.2f} s")
    print(f"{len(papers)} papers as blocks      {sum(ours):6.2f} s")
    print(f"ratio {sum(ours) / sum(plain):.1f}; for one paper at most {max(ratios):.1f}")
    small, large = (seconds(blocks, repeated(papers[0], times)) for times in (5, 50))
    print(f"ten times the pages take {large / small:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])

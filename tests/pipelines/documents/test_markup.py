import io
import zipfile

import pytest
from helpers import written

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.library import parse_paper, read_paper
from nsqa.pipelines.documents.markup import trees, word

TABLE = """<table><thead><tr><th rowspan="2">Hive</th><th colspan="2">Honey</th></tr>
<tr><th>May</th><th>June</th></tr></thead><tbody><tr><td>Gate</td><td>3</td><td>8</td></tr></tbody>
</table>"""
JATS = f"""<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">
<article><front><article-meta><title-group><article-title>Weighing <italic>hives</italic>
</article-title></title-group><abstract><p>Bees&nbsp;work.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Methods</title>
<p>We kept 41<sup><xref>9</xref></sup> hives<table-wrap><label>Table 1</label>
<caption><p>Yields.</p></caption>{TABLE}</table-wrap> of 10<sup>4</sup> bees.</p>
<list><list-item><p>Clover</p></list-item></list></sec></body>
<back><ref-list><ref><element-citation><source>Hive Notes</source><year>2001</year>
</element-citation></ref></ref-list></back></article>"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>
<title>Weighing hives</title></titleStmt></fileDesc>
<profileDesc><abstract><p>Bees work.</p></abstract></profileDesc></teiHeader>
<text><body><div><head n="1">Methods</head><p>We kept 41 <ref>[9]</ref> hives of
10<hi rend="superscript">4</hi> bees.</p></div>
<figure type="table"><head>Table 1.</head><label>1</label><figDesc>Yields.</figDesc><table>
<row><cell>Hive</cell><cell>Honey May</cell><cell>Honey June</cell></row>
<row><cell>Gate</cell><cell>3</cell><cell>8</cell></row></table></figure>
<list><item>Clover</item></list></body>
<back><listBibl><bibl>Hive Notes 2001</bibl></listBibl></back></text></TEI>"""
HTML = f"""<!DOCTYPE html><html><head><title>A site</title><script>track()</script></head><body>
<nav>Home</nav><p>Sign in</p><h1>Weighing hives</h1><div class="share-bar">Share this</div>
<h2>Abstract</h2><p>Bees&nbsp;work.<h2>1 Methods</h2><p hidden>Loading
<p>We kept 41<sup><a href="#r9">9</a></sup> hives of
<math><msup><mn>10</mn><mn>4</mn></msup><annotation>10^{{4}}</annotation></math> bees.</p>
<figure>{TABLE}<figcaption>Table 1. Yields.</figcaption></figure><ul><li>Clover</ul>
<h2>References</h2><ol><li>Hive Notes 2001</ol><footer>Contact us</footer></body></html>"""
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def docx(body, **members):
    names = {"T": "Title", "U1": "heading 1", "L": "List Bullet"}
    styles = "".join(
        f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in names.items()
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {
            "document": f"<w:body>{body}</w:body>",
            "styles": styles,
            **members,
        }.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {WORD}>{xml}</w:{name}>")
    return content.getvalue()


def word_paper():
    raised = '<w:vertAlign w:val="superscript"/>'
    cells = [["Hive", "Honey May", "Honey June"], ["Gate", "3", "8"]]
    rows = ("".join(f"<w:tc>{paragraph(run(cell))}</w:tc>" for cell in row) for row in cells)
    return docx(
        paragraph(run("Weighing hives"), style="T")
        + paragraph(run("Abstract", "<w:b/>"))
        + paragraph(run("Bees "), f"<w:del>{run('rest')}</w:del><w:ins>{run('work.')}</w:ins>")
        + paragraph(run("1 Methods"), style="U1")
        + paragraph(
            *(run("We kept 41"), "<w:r><w:instrText>ADDIN CITATION</w:instrText></w:r>"),
            *(run("9", raised), run(" hives of 10"), run("4", raised), run(" bees.")),
        )
        + paragraph(run("Table 1. Yields."))
        + f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
        + paragraph(run("Clover"), style="L")
        + paragraph(run("References"), style="U1")
        + paragraph(run("Hive Notes 2001"))
    )


def blocks(paper):
    return [(block.kind, paper.text[block.start : block.end]) for block in paper.blocks]


@pytest.mark.parametrize(
    "content",
    [JATS.encode(), TEI.encode(), HTML.encode(), word_paper()],
    ids=["jats", "tei", "html", "docx"],
)
def test_every_format_gives_the_same_blocks_without_a_name(content):
    paper = parse_paper(content, "-")
    assert blocks(paper) == [
        ("title", "Weighing hives"),
        ("heading", "Abstract"),
        ("paragraph", "Bees work."),
        ("heading", "1 Methods"),
        ("paragraph", "We kept 41 [9] hives of 10^4 bees."),
        ("caption", "Table 1. Yields."),
        ("table", "Hive: Gate; Honey May: 3; Honey June: 8."),
        ("list_item", "Clover"),
        ("heading", "References"),
        ("reference", "Hive Notes 2001"),
    ]
    assert paper.section(paper.text.index("Clover")) == "1 Methods"


def test_read_prints_markdown_and_json(nsqa, tmp_path):
    path = written(tmp_path / "paper.xml", JATS)
    shown = nsqa("read", path).stdout
    assert shown.startswith("# Weighing hives\n\n## Abstract\n\nBees work.\n")
    assert "| Hive | Honey May | Honey June |\n| --- | --- | --- |\n| Gate | 3 | 8 |\n" in shown
    assert "\n- Clover\n" in shown
    paper = nsqa.json("read", path)
    assert paper["title"] == "Weighing hives"
    assert (
        paper["blocks"][2].items()
        >= {"kind": "paragraph", "page": 1, "section": "Abstract"}.items()
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_page_in_any_encoding(encoding):
    assert parse_paper("<p>The café’s hives".encode(encoding), "a.htm").text == "The café’s hives"


def test_footnotes_of_a_word_file():
    body = paragraph(run("Bees work."), '<w:r><w:footnoteReference w:id="2"/></w:r>')
    note = f'<w:footnote w:id="2">{paragraph(run("Not in rain."))}</w:footnote>'
    assert blocks(parse_paper(docx(body, footnotes=note), "a.docx")) == [
        ("paragraph", "Bees work. [2]"),
        ("footnote", "[2] Not in rain."),
    ]


def test_entities_are_not_expanded_and_nothing_is_fetched(tmp_path, mirror):
    secret = written(tmp_path / "secret.txt", "hidden words")
    address = f"http://127.0.0.1:{mirror.server_port}"
    content = f"""<!DOCTYPE article SYSTEM "{address}/a.dtd" [<!ENTITY a "many words">
    <!ENTITY b SYSTEM "{secret.as_uri()}"><!ENTITY c SYSTEM "{address}/c">]>
    <article><body><p>Bees &a;&b;&c; work.</p></body></article>"""
    assert parse_paper(content.encode(), "a.xml").text == "Bees work."
    assert not mirror.requests


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (JATS[:400].encode(), "a.xml", "damaged"),
        (b"<notes><note/></notes>", "a.xml", "neither JATS nor TEI"),
        (b"<article><body>" + b"<sec>" * 999 + b"</sec>" * 999, "a.xml", "nested too deeply"),
        (b"<div>" * 9999 + b"Bees work.", "a.html", "nested too deeply"),
        (b"<html><script>load()</script></html>", "a.html", "empty"),
        (word_paper()[:300], "a.docx", "damaged"),
        (b"\xd0\xcf\x11\xe0", "a.doc", "old Word file"),
    ],
    ids=range(7),
)
def test_bad_files_are_named(content, name, cause):
    with pytest.raises(NsqaError, match=cause):
        parse_paper(content, name)


@pytest.mark.parametrize("tag", ["div", "sup", "li", "figure", "table><tr><td", "math"])
def test_nesting_within_the_limit_is_read(tag):
    content = f"<{tag}>" * (250 // (tag.count("<") + 1)) + "Bees"
    assert "Bees" in parse_paper(content.encode(), "a.html").text


def test_an_archive_is_not_unpacked_past_the_limit(monkeypatch):
    for module in trees, word:
        monkeypatch.setattr(module, "LARGEST_MARKUP", 1_000_000)
    with pytest.raises(NsqaError, match="over 1 MB"):
        parse_paper(docx(" " * 5_000_000), "a.docx")


def test_real_files(shared):
    for path in [*shared.glob("formats/*"), *shared.glob("jats/*.xml")]:
        kinds = {block.kind for block in read_paper(path).blocks}
        assert {"heading", "paragraph"} <= kinds, path

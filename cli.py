"""The command line: parse, call one function, print. Heavy imports wait until a command runs."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from click import Choice, IntRange, argument, option

from nsqa.errors import NsqaError
from nsqa.pipelines.reports import answers as answer_reports
from nsqa.pipelines.reports import data as data_reports
from nsqa.pipelines.reports import documents as document_reports
from nsqa.pipelines.reports import graph as graph_reports
from nsqa.pipelines.reports import runs as run_reports
from nsqa.pipelines.startup import run_as_process, without_pandas
from nsqa.pipelines.terminal import is_first_process, printable
from nsqa.pipelines.training.settings import FIELDS, PRESETS
from nsqa.pipelines.workspace.paths import Workspace

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLACE = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

type Command = Callable[..., Any]


def once(*names: str, **details: Any) -> Callable[[Command], Command]:
    """An option that names an input. Given twice, click would silently drop the first."""

    def only(context: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.BadParameter("it takes one value. Run the command once for each.")
        return values[0] if values else None

    return option(*names, multiple=True, callback=only, **details)


home_option = option(
    "--home", type=click.Path(file_okay=False), help="Workspace [NSQA_HOME, data]."
)
dataset_option = once("--dataset", help="Needed when there are several.")
run_option = once("--run", help="A trained run, by its name.")
device_option = option("--device", type=Choice(["auto", "cpu", "cuda"]), default="auto")
reader_option = once(
    "--reader",
    metavar="MODEL",
    help="A folder from `export` or `retrain`, or a Hugging Face extractive model.",
)


def reporting(report: Callable[[Any], Iterable[str]]) -> Callable[[Command], Command]:
    """Hand a command its workspace, and print what it returns or yields, or what went wrong."""

    def show(result: Any, as_json: bool) -> None:
        if is_first_process():
            for line in [json.dumps(result)] if as_json else report(result):
                click.echo(printable(line))

    def decorate(command: Command) -> Command:
        @home_option
        @option("--json", "as_json", is_flag=True, help="Print JSON.")
        @functools.wraps(command)
        def run(home: str | None, as_json: bool, **arguments: Any) -> None:
            home = home or click.get_current_context().find_root().params.get("home")
            try:
                for text in arguments.values():
                    str.encode(text if isinstance(text, str) else "")
                result = command(Workspace(home), **arguments)
                for one in result if isinstance(result, Iterator) else [result]:
                    show(one, as_json)
            except BrokenPipeError:  # click ends quietly
                raise
            except UnicodeEncodeError:
                raise click.ClickException(
                    "An argument is not UTF-8 text. Type it again."
                ) from None
            except ModuleNotFoundError as error:  # on a machine set up only to train
                raise click.ClickException(
                    f"This needs the module {error.name}. Install nsqa with its dependencies."
                ) from None
            except (NsqaError, OSError) as error:
                raise click.ClickException(printable(str(error))) from None

        return run

    return decorate


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="nsqa")
@home_option
def cli(home: str | None) -> None:
    """Question answering on scholarly text, steered by a knowledge graph. Try `nsqa demo`."""


def main() -> None:
    """The `nsqa` program."""
    run_as_process(lambda: cli(prog_name="nsqa"))


@cli.command()
@reporting(run_reports.demo)
def demo(workspace: Workspace) -> Any:
    """Run the whole pipeline on a built-in sample, in a temporary workspace."""
    from nsqa.pipelines.demo import run_demo

    return run_demo()


@cli.group()
def data() -> None:
    """Import data sets and word vectors."""


@data.command("fetch")
@argument(
    "name",
    type=Choice(["conceptnet", "scholarlyread", "squad", "qasper", "glove", "wordnet"], False),
)
@reporting(data_reports.fetched)
def data_fetch(workspace: Workspace, name: str) -> Any:
    """Download and import a public input: nsqa data fetch scholarlyread"""
    from nsqa.pipelines.datasets.fetch import fetch

    return fetch(workspace, name)


@data.command("add")
@argument("name")
@argument("path", type=FILE)
@once("--split", help="By default what its rows or its name say, or else train.")
@option(
    "--negatives", type=IntRange(0, 8), help="Contexts without the answer, for each [0; QASPER 3]."
)
@option("--divide", metavar="80,10,10", help="Split the file into train, dev and test by context.")
@option("--context", metavar="COLUMN", help="What the file calls the context.")
@option("--question", metavar="COLUMN", help="What the file calls the question.")
@option("--answers", metavar="COLUMN", help="What the file calls the answers.")
@reporting(data_reports.splits)
def data_add(workspace: Workspace, name: str, path: Path, **options: Any) -> Any:
    """Import questions: nsqa data add squad dev-v1.1.json --split dev"""
    from nsqa.pipelines.datasets.add import add_dataset

    return add_dataset(workspace, name, path, **options)


@data.command("vectors")
@argument("path")
@reporting(data_reports.vectors)
def data_vectors(workspace: Workspace, path: str) -> Any:
    """Import GloVe, word2vec or a spaCy pipeline: nsqa data vectors en_core_web_lg"""
    from nsqa.pipelines.datasets.vector_import import import_vectors

    return import_vectors(workspace, path)


@data.command("list")
@reporting(data_reports.contents)
def data_list(workspace: Workspace) -> Any:
    """Show what the workspace holds."""
    from nsqa.pipelines.contents import contents

    return contents(workspace)


@cli.group()
def kg() -> None:
    """Build and inspect the knowledge graph."""


@kg.command("build")
@once("--dump", type=FILE, help="ConceptNet's assertions, packed or not.")
@once("--wordnet", type=PLACE, help="WordNet's folder, an nltk_data folder or wordnet.zip.")
@option("--glossary", "glossaries", type=FILE, multiple=True, help="CSV or TSV; repeatable.")
@option("--relation", "relations", multiple=True, help="A further one, such as RelatedTo.")
@option("--fresh", is_flag=True, help="Start from nothing, without the graph's other sources.")
@reporting(graph_reports.graph)
@without_pandas()
def kg_build(workspace: Workspace, **sources: Any) -> Any:
    """Build the graph: nsqa kg build --dump conceptnet.csv.gz"""
    from nsqa.pipelines.graphs.build import build_graph

    return build_graph(workspace, **sources)


@kg.command("add")
@argument("file", type=PLACE)
@option("--name", help="What to call the source [from the file's name].")
@reporting(graph_reports.graph)
@without_pandas()
def kg_add(workspace: Workspace, file: Path, name: str | None) -> Any:
    """Add an ontology, glossary, dump or WordNet: nsqa kg add doid.obo.gz"""
    from nsqa.pipelines.graphs.build import add_source

    return add_source(workspace, file, name)


@kg.command("learn")
@argument("paths", type=PLACE, nargs=-1, required=True, metavar="PATH...")
@reporting(graph_reports.graph)
def kg_learn(workspace: Workspace, paths: tuple[Path, ...]) -> Any:
    """Add the terms that papers define: nsqa kg learn papers/"""
    from nsqa.pipelines.graphs.learn import learn_terms

    return learn_terms(workspace, paths)


@kg.command("remove")
@argument("name")
@reporting(graph_reports.graph)
def kg_remove(workspace: Workspace, name: str) -> Any:
    """Remove a source that `kg stats` lists: nsqa kg remove doid"""
    from nsqa.pipelines.graphs.build import remove_source

    return remove_source(workspace, name)


@kg.command("stats")
@reporting(graph_reports.graph)
def kg_stats(workspace: Workspace) -> Any:
    """Count the graph's edges, and the rows left out."""
    with workspace.graph() as graph:
        return graph.stats


@kg.command("lookup")
@argument("term")
@reporting(graph_reports.neighbours)
def kg_lookup(workspace: Workspace, term: str) -> Any:
    """List a term's edges: nsqa kg lookup "neural networks" """
    with workspace.graph() as graph:
        return graph.lookup(term)


@kg.command("path")
@argument("start")
@argument("end")
@reporting(graph_reports.path)
def kg_path(workspace: Workspace, start: str, end: str) -> Any:
    """Explain how two terms connect: nsqa kg path dog animal"""
    with workspace.graph() as graph:
        return graph.path(start, end)


@kg.command("export")
@argument("file", type=OUTPUT)
@reporting(graph_reports.exported)
def kg_export(workspace: Workspace, file: Path) -> Any:
    """Write the edges as .parquet, .csv or .graphml: nsqa kg export edges.csv"""
    from nsqa.pipelines.graphs.export import export_graph

    return export_graph(workspace, file)


@cli.group()
def features() -> None:
    """Write and inspect relation matrices."""


@features.command("make")
@option(
    "--split", "splits", required=True, multiple=True, help="Repeat it for several, or say all."
)
@dataset_option
@option(
    "--variants",
    type=IntRange(0, 99),
    help="Reworded copies of the train split [as before, or 12].",
)
@option("--workers", type=IntRange(1), help="Processes [one for each core].")
@option("--ray", metavar="ADDRESS", help="Run on this Ray cluster.")
@reporting(data_reports.shards)
def features_make(workspace: Workspace, **options: Any) -> Any:
    """Write a split's Parquet shards: nsqa features make --split train"""
    from nsqa.pipelines.features.make import make_splits

    with nullcontext() if options["ray"] else without_pandas():
        made = make_splits(workspace, **options)
    return made if len(made) > 1 else made[0]


@features.command("show")
@option("--context", required=True)
@option("--question", required=True)
@reporting(graph_reports.relations)
@without_pandas()
def features_show(workspace: Workspace, context: str, question: str) -> Any:
    """Show one matrix: nsqa features show --context "A fast car." --question "What is quick?" """
    return workspace.matcher().relate(context, question, explain=True)


def setting_options(command: Command) -> Command:
    """A flag for each training setting. None is passed for those left to the preset."""
    for name, setting in reversed(FIELDS.items()):
        flag, kind = "--" + name.replace("_", "-"), type(setting.default)
        shown = [preset.get(name, setting.default) for preset in PRESETS.values()]
        defaults = (
            ""
            if kind is tuple or "" in shown
            else " / ".join(map(str, shown[:1] if len(set(shown)) == 1 else shown))
        )
        command = option(
            f"{flag}/--no-{flag[2:]}" if kind is bool else flag,
            type=str if kind is tuple else kind,
            multiple=kind is tuple,
            default=None,
            help=setting.metadata["help"] + (defaults and f" [{defaults}]"),
        )(command)
    return command


@cli.command()
@setting_options
@once("--config", type=FILE, help="Settings in TOML; flags win over it.")
@option("--run", help="Name the run. A named run never becomes the default.")
@option("--resume", is_flag=True, help="Go on with an interrupted run.")
@once("--from", "parent", metavar="RUN", help="Begin with this run's weights and settings.")
@option("--seeds", metavar="0,1,2", help="A run for each, and their mean and spread.")
@device_option
@option("--workers", type=IntRange(0), help="Loader processes [0, or up to 6 on CUDA].")
@reporting(run_reports.trained)
def train(workspace: Workspace, run: str | None, seeds: str | None, **options: Any) -> Any:
    """Train a reader: nsqa train --rule r2 --run second

    Where the presets differ, a default reads [fast / paper / ask].
    """
    from nsqa.pipelines.training.seeds import train_seeds
    from nsqa.pipelines.training.train import train

    changes = {name: value for name in FIELDS if (value := options.pop(name)) not in (None, ())}
    if seeds:
        return train_seeds(workspace, changes, run, seeds, **options)
    return train(workspace, changes, run, **options)


@cli.command()
@argument("names", nargs=-1, metavar="[RUN]...")
@reporting(run_reports.runs)
def runs(workspace: Workspace, names: tuple[str, ...]) -> Any:
    """List runs, with their scores and the settings that differ: nsqa runs"""
    from nsqa.pipelines.contents import compare_runs

    return compare_runs(workspace, names)


@cli.command()
@argument("run")
@argument("folder", type=click.Path(file_okay=False, path_type=Path))
@reporting(run_reports.exported)
def export(workspace: Workspace, run: str, folder: Path) -> Any:
    """Write a run as a folder for --reader: nsqa export run-001 my-reader"""
    from nsqa.pipelines.readers.folders import export_run

    return export_run(workspace, run, folder)


@cli.command("eval")
@once("--split", required=True)
@dataset_option
@run_option
@option("--predictions", type=OUTPUT, help="Write the answers here, as SQuAD's scorer reads them.")
@once("--compare", metavar="RUN", help="Also score this run, and the difference.")
@option("--errors", is_flag=True, help="List the wrong answers by kind, with their links.")
@once("--by", metavar="COLUMN", help="Also score each group of a column that the file had.")
@device_option
@reporting(run_reports.evaluation)
def evaluate(workspace: Workspace, **options: Any) -> Any:
    """Score a run: nsqa eval --split test"""
    from nsqa.pipelines.evaluation.evaluate import evaluate

    return evaluate(workspace, **options)


@cli.command()
@argument("gold", type=FILE)
@argument("predictions", type=FILE)
@reporting(run_reports.score)
def score(workspace: Workspace, gold: Path, predictions: Path) -> Any:
    """Score any SQuAD prediction file: nsqa score dev-v1.1.json predictions.json"""
    from nsqa.pipelines.evaluation.scores import score_files

    return score_files(gold, predictions)


@cli.command()
@option(
    "--table",
    "tables",
    type=Choice(["scholarlyread", "squad", "paper"]),
    multiple=True,
    help="Only this part.",
)
@once("--dump", type=FILE, help="ConceptNet [the dump that the graph was built from].")
@option("--seeds", type=IntRange(1), default=3, help="For ScholarlyRead's fast runs [3].")
@option("--epochs", type=IntRange(1), help="For every run, in place of the presets'.")
@reporting(run_reports.reproduction)
def reproduce(workspace: Workspace, **options: Any) -> Any:
    """Run the paper's experiments with controls; after a stop it goes on: nsqa reproduce"""
    from nsqa.pipelines.reproduction.reproduce import reproduce

    return reproduce(workspace, **options)


@cli.command()
@argument("folder", type=click.Path(file_okay=False, path_type=Path))
@option("--qasper", type=FILE, multiple=True, help="Questions about papers; repeatable [fetched].")
@once("--squad", type=FILE, help="SQuAD's training questions [fetched].")
@once("--scholarlyread", type=FILE, help="ScholarlyRead's archive [fetched].")
@reporting(run_reports.retrained)
def retrain(workspace: Workspace, **options: Any) -> Any:
    """Train the reader that `ask` uses, from the start: nsqa retrain my-reader"""
    from nsqa.pipelines.reproduction.retrain import retrain

    return retrain(workspace, **options)


@cli.command()
@argument("paper", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@reporting(document_reports.paper)
def read(workspace: Workspace, paper: Path) -> Any:
    """Print a paper as Markdown: nsqa read paper.pdf"""
    from nsqa.pipelines.documents.library import read_paper

    return read_paper(paper).as_json()


@cli.command()
@argument("words", nargs=-1, metavar="[QUESTION] PATH...")
@option("--top", type=IntRange(1, 100), help="Answers to give [1].")
@run_option
@reader_option
@device_option
@option("--explain", is_flag=True, default=None, help="Show the links and rules behind answers.")
@option("--heatmap", type=OUTPUT, help="Save the attention with and without rules as a picture.")
@once("--questions", type=FILE, help="In place of QUESTION: ask each of these of each paper.")
@option("--output", type=OUTPUT, help="Write that table as .csv or .jsonl.")
@option("--wide", is_flag=True, help="Give it a row a paper, and a column a question.")
@option("--workers", type=IntRange(1), help="Processes that read new papers [one for each core].")
@option("--passages", type=IntRange(1), help="Passages to read [10].")
@option("--min-score", type=click.FloatRange(0, 1), help="Threshold; 0 always answers.")
@reporting(answer_reports.answers)
def ask(workspace: Workspace, **options: Any) -> Any:
    """Answer from papers, folders or - (input): nsqa ask "Which data was used?" papers/

    Without a question, it takes one after another from standard input.
    """
    from nsqa.pipelines.asking.command import ask

    return ask(workspace, as_json=click.get_current_context().params["as_json"], **options)


@cli.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@option("--port", type=IntRange(0, 65535), default=8000, show_default=True)
@option("--host", default="127.0.0.1", help="Any but loopback needs a token.")
@option("--token", envvar="NSQA_TOKEN", help="What callers must send; better set as NSQA_TOKEN.")
@run_option
@reader_option
@device_option
@once("--tokenizer", metavar="MODEL", help="Whose pieces /v1/relations?pieces=true links.")
@option(
    "--log",
    type=click.File("a", "utf-8", lazy=False),
    help="Add a JSON line for each request; - is output.",
)
@reporting(lambda result: ())
def serve(workspace: Workspace, **options: Any) -> Any:
    """Serve a page and HTTP routes, with any papers as a library: nsqa serve papers/"""
    from nsqa.pipelines.serving.server import serve

    serve(workspace, **options)

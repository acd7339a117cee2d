"""Papers to ask questions of."""

from collections.abc import Iterable
from pathlib import Path

from nsqa.kg.matcher import Matcher
from nsqa.pipelines.asking.answers import PASSAGES
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.asking.records import SurveyRow
from nsqa.pipelines.asking.survey import survey_cells
from nsqa.pipelines.documents.library import read_library
from nsqa.pipelines.readers.choice import choose_reader
from nsqa.pipelines.readers.folders import OWN, graph_home
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import fingerprint


class Papers(Collection):
    """Files of papers, or folders of them. `skipped` names the unreadable ones."""

    def __init__(
        self,
        *paths: Path | str,
        home: Workspace | Path | str | None = None,
        run: str | None = None,
        reader: str | None = None,
        device: str = "auto",
        workers: int = 1,
    ) -> None:
        workspace = home if isinstance(home, Workspace) else Workspace(home)
        library = read_library(map(Path, paths), workspace.cache, workers)
        chosen = choose_reader(workspace, run, reader, device)
        workspace = graph_home(workspace, reader)
        self._graph_file = workspace.graph_file
        has_graph = workspace.graph_file.exists()
        if chosen.rules.rules and not has_graph and chosen.name != OWN:
            notice("There is no graph, so only equal words are linked. Run `nsqa kg build`.")
        super().__init__(library, workspace.matcher() if has_graph else Matcher(), chosen)

    def fingerprint(self) -> str:
        """It differs for another graph, or a reader that would answer differently."""
        starts = [weight.flatten()[:64].tolist() for weight in self.reader.network.parameters()]
        reader = self.reader.name, starts, self.calibration, self.ranker.searches.tolist()
        graph = self._graph_file.exists() and self._graph_file.stat().st_mtime_ns
        return fingerprint(reader, graph)

    def survey(
        self,
        questions: Iterable[str],
        passages: int = PASSAGES,
        min_score: float | None = None,
        top: int = 1,
        explain: bool = False,
    ) -> list[SurveyRow]:
        """A row for each paper and question, also where there is no answer."""
        cells = survey_cells(self, list(questions), top, passages, min_score, explain)
        return [row for cell in cells for row in cell]

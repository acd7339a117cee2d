"""Rule texts, parsed into conjunctive normal form. docs/rules.md gives the language."""

import ast
import math
import re
from collections.abc import Collection
from typing import NamedTuple

from nsqa.errors import NsqaError

BUILT_IN = {"none": "", "r1": "related -> aligned", "r2": "related & attends -> aligned"}
# Whether each consequent steers context-to-question, and question-to-context attention.
TARGETS = {"aligned": (True, True), "aligned_c2q": (True, False), "aligned_q2c": (False, True)}
MOST_CLAUSES = 256
MOST_RULES = 200
LONGEST_LINE = 500
_FORMS = "Write `CONDITION -> aligned @ STRENGTH` or `NAME <-> CONDITION`."


class Literal(NamedTuple):
    """A name in a condition, or its negation."""

    name: str
    negated: bool


Clauses = list[tuple[Literal, ...]]


class Rule(NamedTuple):
    """`clauses -> head` with a signed strength, or with none the definition `head <-> clauses`."""

    clauses: Clauses
    head: str
    rho: float | None
    line: int
    text: str

    @property
    def names(self) -> set[str]:
        """The names in its condition."""
        return {literal.name for clause in self.clauses for literal in clause}


def parse_rules(text: str, given: Collection[str], rho: float) -> list[Rule]:
    """Definitions, each after those that it uses, then the rules that steer attention."""
    rules = []
    for number, line in enumerate(text.splitlines(), 1):
        if line := line.partition("#")[0].strip():
            try:
                rules.append(_rule(line, number, rho))
            except ValueError as error:
                raise _refusal(number, str(error)) from None
            if len(rules) > MOST_RULES:
                raise _refusal(number, f"there are over {MOST_RULES} rules. Join some with |.")
    definitions: dict[str, Rule] = {}
    for rule in rules:
        if rule.rho is None:
            if rule.head in (*given, *TARGETS, *definitions):
                raise _refusal(rule.line, f"{rule.head!r} is already defined. Take another name.")
            definitions[rule.head] = rule
    known = [*given, *definitions]
    for rule in rules:
        for name in sorted(rule.names - set(known)):
            if name in TARGETS:
                cause = f"{name!r} is a consequent, so this is a cycle. Use `attends`."
                raise _refusal(rule.line, cause)
            raise _refusal(rule.line, f"unknown name {name!r}. Choose from {', '.join(known)}.")
    return _in_order(definitions) + [rule for rule in rules if rule.rho is not None]


def _refusal(line: int, cause: str) -> NsqaError:
    return NsqaError(f"Rules, line {line}: {cause}")


def _rule(text: str, line: int, default_rho: float) -> Rule:
    if len(text) > LONGEST_LINE:
        raise ValueError(f"it has over {LONGEST_LINE} characters. Name its parts with <->.")
    if len(arrows := re.findall("<?->", text)) != 1:
        raise ValueError(f"it has {len(arrows)} arrows. {_FORMS}")
    left, right = (side.strip() for side in text.lower().split(arrows[0]))
    if arrows == ["<->"]:
        name, condition = (left, right) if left.isidentifier() else (right, left)
        if not name.isidentifier():
            raise ValueError(f"one side of <-> must be a new name. {_FORMS}")
        return Rule(_condition(condition), name, None, line, text)
    head, at, strength = (part.strip() for part in right.partition("@"))
    if (target := head.removeprefix("~").strip()) not in TARGETS:
        raise ValueError(f"unknown consequent {head!r}. Choose from {', '.join(TARGETS)}.")
    is_number = re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-?\d+)?", strength)
    if at and not (is_number and math.isfinite(float(strength))):
        raise ValueError(f"the strength {strength!r} must be a number, 0 or more, such as 2.5.")
    rho = float(strength) if at else default_rho
    return Rule(_condition(left), target, rho if head == target else -rho, line, text)


def _condition(text: str) -> Clauses:
    # Python's grammar has the three operators, with logic's precedence. Nothing is evaluated.
    try:
        return _normal_form(ast.parse(text, mode="eval").body, False)
    except (SyntaxError, RecursionError):
        raise ValueError(
            f"syntax error in {text!r}. Join names with & (and), | (or), ~ (not) and brackets."
        ) from None


def _normal_form(node: ast.expr, negated: bool) -> Clauses:
    match node:
        case ast.Name(name):
            return [(Literal(name, negated),)]
        case ast.UnaryOp(ast.Invert(), operand):
            return _normal_form(operand, not negated)
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as operator, right):
            first, second = _normal_form(left, negated), _normal_form(right, negated)
            if isinstance(operator, ast.BitAnd) != negated:
                clauses = first + second
            else:
                clauses = [tuple(sorted({*a, *b})) for a in first for b in second]
            if len(clauses := sorted(set(clauses))) > MOST_CLAUSES:
                raise ValueError(f"it makes over {MOST_CLAUSES} clauses. Name its parts with <->.")
            return clauses
    raise SyntaxError


def _in_order(definitions: dict[str, Rule]) -> list[Rule]:
    if not definitions:
        return []
    import networkx as nx  # comes with torch

    needs = nx.DiGraph({name: sorted(rule.names) for name, rule in definitions.items()})
    if not nx.is_directed_acyclic_graph(needs):
        names = [name for name, _ in nx.find_cycle(needs)]
        cause = f"a cycle, {' needs '.join([*names, names[0]])}. Define one of them another way."
        raise _refusal(definitions[names[0]].line, cause)
    return [definitions[n] for n in nx.topological_sort(needs.reverse()) if n in definitions]

from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nsqa import NsqaError, RuleLayer

NAMES = ("a", "b", "c")
formulas = st.recursive(
    st.sampled_from(NAMES),
    lambda inner: (
        inner.map("~{}".format)
        | st.tuples(inner, st.sampled_from("&|"), inner).map(lambda p: "({} {} {})".format(*p))
    ),
    max_leaves=7,
)


@pytest.fixture
def inputs():
    generator = torch.Generator().manual_seed(0)
    return torch.randn(2, 5, 4, generator=generator), torch.rand(3, 2, 5, 4, generator=generator)


@given(formulas)
def test_crisp_values_follow_the_truth_table(formula):
    table = list(product((0, 1), repeat=3))
    expected = [eval(formula, dict(zip(NAMES, row, strict=True))) & 1 for row in table]
    links = torch.tensor(table).T[:, None].float()
    for text in (f"{formula} -> aligned @ 1", f"x -> aligned @ 1\nx <-> y\ny <-> {formula}"):
        assert RuleLayer(text, NAMES)(torch.zeros(1, 8), links)[0].tolist() == [expected]


def test_the_papers_rules(inputs):
    s, links = inputs
    m, attention = links.amax(0), s.softmax(-1)
    for name, expected in {"r1": s + 2 * m, "r2": s + 2 * (m + attention - 1).relu()}.items():
        layer = RuleLayer(name, NAMES)
        torch.testing.assert_close(tuple(layer(s, links)), (expected, expected))
        assert not list(layer.parameters())


def test_soft_values_go_through_cnf(inputs):
    a, b, c = inputs[1]
    expected = ((a + c).clamp(max=1) + (b + c).clamp(max=1) - 1).relu()
    torch.testing.assert_close(
        RuleLayer("a & b | c -> aligned @ 1", NAMES).biases(*inputs)[0], expected
    )


def test_negated_and_directed_consequents(inputs):
    s, (a, b, _) = inputs
    layer = RuleLayer("A -> ~aligned_c2q @ 3  # away\r\n\r\nb -> aligned_q2c", NAMES, rho=5)
    torch.testing.assert_close(tuple(layer(*inputs)), (s - 3 * a, s + 5 * b))


def test_strength_zero_is_no_rule(inputs):
    for layer in (RuleLayer("r2", NAMES, rho=0), RuleLayer("none", NAMES)):
        assert all(torch.equal(scores, inputs[0]) for scores in layer(*inputs))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x <-> y\ny <-> x & a", "cycle"),
        ("x <-> x", "cycle"),
        ("aligned -> aligned", "cycle"),
        ("synonim -> aligned", "unknown name 'synonim'"),
        ("a -> b", "unknown consequent"),
        ("a & -> aligned", "syntax error"),
        ("a and b -> aligned", "syntax error"),
        ("print(a) -> aligned", "syntax error"),
        ("a aligned", "0 arrows"),
        ("a -> aligned @ strong", "strength"),
        ("a <-> b", "already defined"),
        (" | ".join(f"p{n} & q{n}" for n in range(12)) + " -> aligned", "clauses"),
    ],
)
def test_refusals_name_the_line_and_the_cause(text, cause):
    with pytest.raises(NsqaError, match=f"line [23]: .*{cause}"):
        RuleLayer(f"a -> aligned\n{text}", NAMES)

"""Commented starting graphs: the three Common Abstract Topologies, and an instrument."""

from __future__ import annotations

from butfor.model.notation import write_name

_FOOTER = """
# Name each variable after its column. An arrow that is left out is the assumption:
# it says that there is no direct effect. Then:
#   butfor audit TABLE --treatment ... --outcome ... --graph THIS_FILE{flags}
"""

_TEMPLATES = {
    "confounding": """\
# Confounding: something affects both which rows are treated and how they turn out.
# For example, harder questions are more often given a long prompt, and more often failed.

# The effect in question.
{treatment} -> {outcome}

# Two lines for each common cause. The audit chooses which to adjust for.
{confounders}
""",
    "mediation": """\
# Mediation: part of the effect goes through something that the treatment changes.
# For example, a prompt makes replies longer, and longer replies are more often right.

# The indirect path.
{treatment} -> {mediator} -> {outcome}

# The direct path: all the rest. Delete it to claim that there is none, which the audit tests.
{treatment} -> {outcome}

# Setting the treatment at random does not set the mediator at random. Name whatever
# affects both it and the outcome, or write {mediator} <-> {outcome} if that is unmeasured.
{mediator_causes}
""",
    "spurious": """\
# Spurious correlation: an unknown cause affects both, so they go together whatever the effect.
# For example, llms that were trained on more code are also newer in ways that nobody recorded.

# The common cause that was not measured.
{treatment} <-> {outcome}

# The effect in question. The audit can only bound it, and say how strong the common cause
# must be to explain all of the association.
{treatment} -> {outcome}
""",
    "instrument": """\
# An instrument: something as good as random that moves the treatment, and nothing else.
# For example, a hint given at random makes an llm more likely to call a tool.

# No other arrow may lead from the instrument to the outcome.
{instrument} -> {treatment} -> {outcome}

# The common cause that was not measured, which the instrument gets round.
{treatment} <-> {outcome}
""",
}
NAMES = tuple(_TEMPLATES)


def template(name: str, confounders: list[str], **roles: str | None) -> str:
    """The graph in the notation. A role that is None is named after itself."""
    names = {role: write_name(column or role) for role, column in roles.items()}
    causes = [write_name(column) for column in confounders or ["confounder"]]

    def edges(*effects: str, comment: str = "") -> str:
        return "\n".join(f"{comment}{c} -> {names[effect]}" for c in causes for effect in effects)

    flags = " --mediator ..." if name == "mediation" else ""
    return _TEMPLATES[name].format(
        **names,
        confounders=edges("treatment", "outcome"),
        mediator_causes=edges("mediator", "outcome", comment="" if confounders else "# "),
    ) + _FOOTER.format(flags=flags)

"""Parses the right-hand side of a mechanism, one method for each level of precedence."""

from __future__ import annotations

from butfor.model.expressions import (
    And,
    Compare,
    Constant,
    Expression,
    IfElse,
    Is,
    Normal,
    Not,
    Or,
    Sum,
    Variable,
)
from butfor.model.notation.events import EventParser, affirmative
from butfor.model.notation.tokens import RELATIONS, is_name, is_number
from butfor.model.suggestions import quote, suggest

# Python's spellings too: as names they would silently make new variables.
_TRUTHS = {"true": True, "True": True, "false": False, "False": False}


class ExpressionParser(EventParser):
    def expression(self) -> Expression:
        self.descend()
        result = self._disjunction()
        if self.accept("if"):
            condition = self._disjunction()
            self.expect("else")
            result = IfElse(result, condition, self.expression())
        self.ascend()
        return result

    def choice(self, name: str) -> Expression:
        """The mechanism of a categorical variable, where a bare word is one of its states."""
        self.descend()
        result: Expression
        if self.accept("("):
            result = self.choice(name)
            self.expect(")")
        elif (word := self.state()) in (states := self.categories[name]):
            result = Constant(word)
        elif word in self.categories:
            result = Variable(word)
        else:
            problem = f"{name} has no state {quote(word)}{suggest(word, states)}"
            raise self.error(problem, self.index - 1)
        if self.accept("if"):
            condition = self._disjunction()
            self.expect("else")
            result = IfElse(result, condition, self.choice(name))
        self.ascend()
        return result

    def _disjunction(self) -> Expression:
        parts = [self._conjunction()]
        while self.accept("or"):
            parts.append(self._conjunction())
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def _conjunction(self) -> Expression:
        parts = [self._negation()]
        while self.accept("and"):
            parts.append(self._negation())
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def _negation(self) -> Expression:
        if not self.accept("not"):
            return self._comparison()
        self.descend()
        operand = self._negation()
        self.ascend()
        return Not(operand)

    def _comparison(self) -> Expression:
        left = self._sum()
        if self.token not in RELATIONS:
            return left
        if self.token == "=" and is_name(self.peek()) and self.peek() not in _TRUTHS:
            raise self.error(
                "`name=state` needs a line `name in {...}` that declares the states; "
                "two variables are compared with =="
            )
        relation = RELATIONS[self.advance()]
        right = self._sum()
        if self.token in RELATIONS:
            raise self.error("comparisons do not chain: join them with `and`")
        return Compare(left, relation, right)

    def _sum(self) -> Expression:
        first, operand = self._term()
        if first is None and self.token not in ("+", "-"):
            return operand
        terms = [(1.0 if first is None else first, operand)]
        while self.token in ("+", "-"):
            sign = 1.0 if self.advance() == "+" else -1.0
            coefficient, operand = self._term()
            terms.append((sign if coefficient is None else sign * coefficient, operand))
        return Sum(tuple(terms))

    def _term(self) -> tuple[float | None, Expression]:
        """An operand and its coefficient, if one is written."""
        coefficient = None
        if self.token == "-" and not is_number(self.peek()):
            self.advance()
            coefficient = -1.0
        operand = self._atom()
        while self.token in ("*", "/"):
            place, operator = self.index, self.advance()
            other = self._atom()
            if operator == "*" and (factor := _literal(operand)) is not None:
                operand = other
            elif (factor := _literal(other)) is None:
                raise self.error(
                    "mechanisms are additive: multiply or divide only by a number", place
                )
            elif operator == "/":
                if not factor:
                    raise self.error("this divides by zero", place)
                factor = 1 / factor
            coefficient = factor if coefficient is None else coefficient * factor
        return coefficient, operand

    def _atom(self) -> Expression:
        token = self.token
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if token == "-" or is_number(token):
            return Constant(self.number())
        if token in _TRUTHS:
            return Constant(_TRUTHS[self.advance()])
        if not is_name(token):
            raise self.unexpected("a variable, a number or '('")
        if self.peek() == "(":
            return self._normal()
        name = self.name()
        return self._categorical(name) if name in self.categories else Variable(name)

    def _normal(self) -> Normal:
        if not self.accept("normal"):
            raise self.error(
                f"there is no function {quote(self.token)}, only normal(mean, deviation)"
            )
        self.expect("(")
        mean = self.number()
        self.expect(",")
        deviation = self.number()
        self.expect(")")
        return Normal(mean, deviation)

    def _categorical(self, name: str) -> Expression:
        states = self.categories[name]
        if self.token not in ("=", "==", "!="):
            state = affirmative(states)
            return Is(name, state) if state else Variable(name)
        operator = self.advance()
        word = self.state()
        if word in states:
            return Not(Is(name, word)) if operator == "!=" else Is(name, word)
        if word in self.categories:
            return Compare(Variable(name), RELATIONS[operator], Variable(word))
        problem = f"{name} has no state {quote(word)}{suggest(word, states)}"
        raise self.error(problem, self.index - 1)


def _literal(expression: Expression) -> float | None:
    if isinstance(expression, Constant) and isinstance(expression.value, float):
        return expression.value
    return None

"""A position in a run of tokens, and the choices taken where the notation is ambiguous."""

from typing import NoReturn

from autograder.maths.tokens import CLOSERS, OPENERS, Token

END = Token("end", "", -1)


class Misread(Exception):
    """The tokens are no formula. `problem` completes a sentence about the token at fault."""

    def __init__(self, token: Token, problem: str) -> None:
        super().__init__(problem)
        self.token = token
        self.problem = problem


class TooComplex(Exception):
    """Reading on would take more steps than any honest answer needs."""


class Budget:
    """Steps left for one answer, so that the limit is the same on every machine."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooComplex


class Cursor:
    def __init__(self, tokens: list[Token], script: list[bool]) -> None:
        self.tokens = tokens
        self.position = 0
        self.token = tokens[0] if tokens else END
        self.script = script
        self.choices = 0

    def seek(self, position: int) -> None:
        self.position = position
        self.token = self.tokens[position] if position < len(self.tokens) else END

    def peek(self, offset: int = 1) -> Token:
        position = self.position + offset
        return self.tokens[position] if 0 <= position < len(self.tokens) else END

    def take(self) -> Token:
        token = self.token
        self.seek(self.position + 1)
        return token

    def accept(self, *texts: str) -> bool:
        if self.token.text in texts:
            self.seek(self.position + 1)
            return True
        return False

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.fail(f"stands where “{text}” was expected")

    def fail(self, problem: str = "was not expected") -> NoReturn:
        if self.token is END:
            raise Misread(self.tokens[-1] if self.tokens else END, "leaves the formula unfinished")
        raise Misread(self.token, problem)

    def group(self, offset: int = 0) -> list[Token]:
        """The bracketed tokens that start `offset` ahead, brackets included; or that one token."""
        start = self.position + offset
        depth = 0
        for end in range(start, len(self.tokens)):
            text = self.tokens[end].text
            depth += (text in OPENERS) - (text in CLOSERS)
            if depth <= 0:
                return self.tokens[start : end + 1]
        return []

    def choose(self, usual: bool) -> bool:
        """Go the `usual` way at an ambiguity, unless the script says to try the other."""
        self.choices += 1
        return usual ^ (self.choices <= len(self.script) and self.script[self.choices - 1])

"""What a verdict means to a Python caller and to a shell, for every record that has one."""


class WithVerdict:
    __slots__ = ()
    verdict: str

    def __bool__(self) -> bool:
        """An `assert` on the result must not hold for a failure."""
        return self.verdict == "pass"

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "error": 2}[self.verdict]

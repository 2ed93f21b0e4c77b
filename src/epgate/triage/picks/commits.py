"""Finds the commit of a pull request in a checkout of ORT, and reads its files as they were."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from epgate.common.errors import EpgateError, FileError


@dataclass(frozen=True)
class Commit:
    repository: "Repository"
    sha: str
    title: str

    def files(self) -> list[str]:
        listing = self.repository.git(
            "show", "--first-parent", "--no-renames", "--format=", "--name-only", "-z", self.sha
        )
        return list(filter(None, listing.split("\0")))

    def text_of(self, path: str) -> str:
        """After the commit or, if that removes the file, before it. Empty for a file that neither has."""
        return next(
            filter(None, (self.repository.git("show", f"{at}:{path}") for at in (self.sha, f"{self.sha}^"))), ""
        )

    def changed_lines(self, path: str) -> list[int]:
        """Of the file after the commit, from 0."""
        patch = self.repository.git("show", "--first-parent", "--no-ext-diff", "--format=", "-U0", self.sha, "--", path)
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE)
        return [max(int(first) - 1, 0) + line for first, size in hunks for line in range(max(int(size or 1), 1))]

    def files_that_include(self, header: str, folders: tuple[str, ...]) -> list[str]:
        ending = re.escape(header.rpartition("/")[2])
        found = self.repository.git("grep", "-lzE", f'#include ["<](.*/)?{ending}[">]', self.sha, "--", *folders)
        return [name.partition(":")[2] for name in found.split("\0") if name]


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not folder.is_dir():
            raise FileError(folder, "is no folder; --repo needs a checkout of microsoft/onnxruntime")
        subjects = self.git("log", "--all", "--format=%H %s")
        if not subjects:
            raise FileError(folder, "is no git checkout with commits; --repo needs one of microsoft/onnxruntime")
        # A pull request is one commit whose subject ends in its number. Of it and its cherry-picks, the oldest stands.
        found = re.findall(r"^(\w+) (.*?) *\(#(\d+)\) *$", subjects, re.MULTILINE)
        # Where a shallow clone ends, a commit seems to add every file.
        is_shallow = self.git("rev-parse", "--is-shallow-repository").strip() == "true"
        ends = self.git("rev-list", "--all", "--max-parents=0").split() if is_shallow else ()
        self._commits = {int(number): Commit(self, sha, title) for sha, title, number in found if sha not in ends}

    def commit_of(self, pr: int) -> Commit | None:
        return self._commits.get(pr)

    def git(self, *arguments: str) -> str:
        """What git prints, which is nothing where it fails."""
        command = ["git", "-C", str(self.folder), "--literal-pathspecs", "-c", "log.showSignature=false", *arguments]
        try:
            done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        except OSError as error:
            raise EpgateError(f"--repo needs git, which does not start: {error.strerror}") from None
        return done.stdout if done.returncode == 0 else ""

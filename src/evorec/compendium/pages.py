"""Everything that follows from an archive's runs: its pages, its ledger and its LaTeX tables."""

import logging
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from evorec.compendium.archive import Archive
from evorec.compendium.front_page import front_page, readme_blocks
from evorec.compendium.ledger_page import ledger_files
from evorec.compendium.study_folders import fault_in_description
from evorec.compendium.study_page import study_files
from evorec.core.files import write_atomically

logger = logging.getLogger(__name__)

_BLOCK = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- /\2 -->)", re.DOTALL)


def derived_files(archive: Archive) -> dict[str, str]:
    """Their texts, by their paths in the archive."""
    return _below_the_front_page(archive, archive.studies()) | {"README.md": front_page(archive)}


def write_pages(archive: Archive, readme: Path | None = None, others: Collection[str] = ()) -> None:
    """Write the derived files, and the generated blocks of a README.

    A faulty `study.yaml` in one of the `others` only holds back its pages and the front pages.
    """
    faults = {study: fault for study in others if (fault := fault_in_description(study))}
    for study, fault in faults.items():
        logger.warning("The front pages and those of %s stay as they were. %s", study, fault)
    sound = [study for study in archive.studies() if study not in faults]
    files = _below_the_front_page(archive, sound) if faults else derived_files(archive)
    for name, text in files.items():
        write_atomically(archive.folder / name, text)
    if readme and not faults:
        write_atomically(readme, with_findings(readme.read_text("utf-8"), archive))


def with_findings(text: str, archive: Archive) -> str:
    """Fill in what stands between `<!-- name -->` and `<!-- /name -->`, for each block's name."""
    blocks = readme_blocks(archive, "reports/")

    def filled(found: re.Match[str]) -> str:
        opening, name, closing = found.groups()
        # A table would take a marker on the next line for one of its rows.
        return f"{opening}{blocks[name]}\n\n{closing}" if name in blocks else found[0]

    return _BLOCK.sub(filled, text)


def _below_the_front_page(archive: Archive, studies: Iterable[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    for study in studies:
        files |= study_files(archive, study)
    return files | ledger_files(archive)

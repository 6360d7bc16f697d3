"""Puts the matrix of a results file in the README. Usage: update_matrix.py RESULTS"""

import re
import sys
from pathlib import Path

from resume_conformance.reports.files import write_atomically
from resume_conformance.reports.markdown import matrix_table
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.results_file import load_results

readme = Path(__file__).parent.parent / "README.md"
results = load_results(Path(sys.argv[1]))
if not (results.complete and results.trials):
    sys.exit("The run is incomplete or empty. Give the results of a whole run.")
table = matrix_table([row for row in rows_of(results) if not row.target.workaround_for])
before, _, after = re.split(
    r"(?s)(?<=<!-- matrix -->\n)(.*)(?=<!-- /matrix -->)", readme.read_text()
)
write_atomically(readme, f"{before}{table}\n{after}".encode())

"""Usage: follow_links.py TOP"""

import re
import sys
from pathlib import Path

top = Path(sys.argv[1]).resolve()
pages = [*top.glob("*.md"), *top.glob("docs/*.md"), *top.glob("linter/**/README.md")]
count = 0
for page in pages:
    for link in re.findall(r"\]\(([^):\s]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        count += 1
        if not target.exists():
            print(f"broken: {page}: {link}")
        elif anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            if anchor not in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]:
                print(f"broken: {page}: {link}")
print(f"followed {count} links")

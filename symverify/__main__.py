"""`python -m symverify`"""

from symverify.cli.main import main

raise SystemExit(main())

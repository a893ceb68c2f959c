import sys

from andesite.benchmark._command import main

sys.exit(main(sys.argv[1:]))

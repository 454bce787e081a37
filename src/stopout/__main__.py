"""Where the `stopout` command starts: settings for the whole process, made before any library loads."""

import atexit
import gc
import os


def run() -> None:
    # A job makes millions of strings and hardly a cycle, so collections would only cost time, most of all at exit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # stopout keeps BLAS to one thread and runs its own. Idle BLAS threads would spin against those.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from stopout.cli import main

    main()


if __name__ == "__main__":
    run()

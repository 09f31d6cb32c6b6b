"""Where batches run: this machine's cores, or a Dask cluster."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.backend import resource_tracker as joblib_tracker

from syritta_core.errors import InputError

Result = TypeVar("Result")


@contextmanager
def _starting(count: int) -> Iterator[None]:
    """Holds back signals, since joblib cannot clear up a start that was cut short.

    The workers go on blocking Ctrl-C, or each would print a traceback. Their parent ends them.
    """
    heard: list[int] = []
    with ExitStack() as stack:
        if joblib.effective_n_jobs(count) > 1 and sys.platform != "win32":
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, lambda got, _: heard.append(got)))
            # Starting either of these would lift the block.
            resource_tracker.ensure_running()
            joblib_tracker.ensure_running()
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
    if heard:
        signal.raise_signal(heard[0])


@contextmanager
def _ending_quietly() -> Iterator[None]:
    """Once it has ended the workers, joblib's thread trips over the calls that were still waiting."""
    usual = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        if not (failure.exc_type is KeyError and failure.thread and failure.thread.name == "ExecutorManagerThread"):
            usual(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual


@_ending_quietly()
def in_parallel(
    job: Callable[..., Result],
    calls: Sequence[Sequence[Any]],
    count: int,
    on_progress: Callable[[float], None] | None = None,
) -> list[Result]:
    """The results of the calls, in order, from `count` workers (-1 is one a core). Progress is a share."""
    results, coming = [], None
    try:
        with _starting(count):
            coming = joblib.Parallel(count, return_as="generator")(joblib.delayed(job)(*call) for call in calls)
        for result in coming:
            results.append(result)
            if on_progress:
                on_progress(len(results) / len(calls))
    except BaseException as error:
        if coming is not None:
            coming.throw(error)  # ends the workers, where dropping it would also print a warning
        raise
    return results


@contextmanager
def workers(count: int | None = None, cluster: str | None = None) -> Iterator[None]:
    """Batches inside this block use `count` processes (all cores if None), or the cluster at that address."""
    if cluster is None:
        with joblib.parallel_config(n_jobs=count or -1):
            yield
        return
    from distributed import Client

    try:
        client = Client(cluster, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {cluster}: {error}") from None
    with client, joblib.parallel_config(backend="dask", n_jobs=count or -1):
        yield

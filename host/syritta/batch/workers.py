"""Where batches run: this machine's cores, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from syritta_core.errors import InputError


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

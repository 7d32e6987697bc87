import tracemalloc


def peak_bytes(work):
    """The most that Python, NumPy and numba hold at once during the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

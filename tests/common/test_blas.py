from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from segmatch_gui.common.blas import serial_blas


def test_the_limit_lasts_until_the_last_caller_leaves_whatever_its_thread():
    blas = ThreadpoolController().select(user_api="blas")

    def counts():
        return {library["num_threads"] for library in blas.info()}

    before, first, second = counts(), serial_blas(), serial_blas()
    with ThreadPoolExecutor(1) as other:
        other.submit(first.__enter__).result()
        second.__enter__()
        other.submit(first.__exit__, None, None, None).result()
        assert counts() == {1}
        second.__exit__(None, None, None)
        assert counts() == before

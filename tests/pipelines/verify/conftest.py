import pytest

from pipelines.verify.verifier import Verifier
from tests.pipelines.verify.helpers import SOURCES, evidence


@pytest.fixture(scope="session")
def judge(encoders):
    return encoders.judge


@pytest.fixture(scope="session")
def verify(judge):
    def check(draft, *extra, sources=SOURCES, asked="", **options):
        return Verifier([*evidence(sources), *extra], judge, asked).verify(draft, **options)

    return check

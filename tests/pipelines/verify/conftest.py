import pytest

from knowledge.encoders.entailment import EntailmentModel
from pipelines.verify.settings import VerifySettings
from pipelines.verify.verifier import Verifier
from tests.pipelines.verify.helpers import SOURCES, evidence


@pytest.fixture(scope="session")
def judge():
    return EntailmentModel(VerifySettings().judge)


@pytest.fixture(scope="session")
def verify(judge):
    def check(draft, *extra, sources=SOURCES, asked="", **options):
        return Verifier([*evidence(sources), *extra], judge, asked).verify(draft, **options)

    return check

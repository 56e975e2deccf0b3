from benchmarks.soak import soak


async def test_every_question_is_answered_once_and_every_reaction_counted(home):
    result = await soak(home, questions=60, kills=1, seed=4, patience=90)

    assert not any(result["faults"].values()), result
    assert result["questions"] == 60
    assert all(result[name] for name in ("votes", "duplicate_deliveries", "responses_429"))

import pytest
import torch

from training import load_model


def test_learnt_vectors_put_words_of_one_topic_together(paper_classifier):
    model = load_model(paper_classifier.model, "cpu")
    rice, soup, buses = (model.vectors[model.tokenizer.token_to_id(f"▁{word}")] for word in ("rice", "soup", "buses"))
    assert rice @ soup > rice @ buses


def test_vectors_from_a_file_are_used_and_stay_frozen(job, tmp_path):
    (path := tmp_path / "words.vec").write_text("2 8\nrice 1 -1 1 -1 1 -1 1 -1 \r\nunheard 1 2 3 4 5 6 7 8\n")
    trained = job(preset="paper", width=8, vectors=path, validations=1).finished()
    model = load_model(trained.model, "cpu")
    torch.testing.assert_close(model.vectors[model.tokenizer.token_to_id("▁rice")], torch.tensor([0.5, -0.5] * 4))
    assert list(trained.progress.stages) == ["classifier"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("1 3\nrice 1 2 3\n", "Set width=3"), ("1 8\nrice 1 2\n", "text format"), ("", "text format"), (None, "No such")],
)
def test_unusable_vector_file_is_refused(job, tmp_path, content, message):
    if content is not None:
        (tmp_path / "words.vec").write_text(content)
    assert message in job(preset="paper", width=8, vectors=tmp_path / "words.vec").failure()

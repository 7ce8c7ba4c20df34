from itertools import permutations

import pytest

from eroute.errors import InvalidInput, TooLarge
from eroute.files.labelled import Columns, Example, check_examples, find_label, read_examples


def file(*lines):
    return "\n".join(["text,label,language", *lines]).encode()


def test_labels_come_back_as_declared_and_languages_as_written():
    examples = read_examples(file(" NA , BILLING , no ", "null,01,Swahili"), labels=["Billing", "01"])
    assert examples == [Example("NA", "no", "Billing"), Example("null", "Swahili", "01")]


def test_spellings_merge_whatever_the_order():
    for labels in permutations(["login", " login ", "Login", "b", "B"]):
        examples = read_examples(file(*(f"hello,{label},en" for label in labels)))
        assert {example.label for example in examples} == {"login", "B"}


def test_other_columns_and_no_language():
    examples = read_examples(
        b"Body;Topic\nhi;a\n", Columns(text="body", label="topic"), language_optional=True
    )
    assert examples == [Example("hi", "", "a")]


def test_one_error_lists_the_first_rows_and_counts_all():
    content = file("ok,billing,de", " ,billing,de", "a,biling,de", "a,,de", "a,billing,xx!", *["a,zzz,"] * 3)
    with pytest.raises(InvalidInput) as caught:
        read_examples(content, labels=["billing"], name="t.csv")
    assert str(caught.value).splitlines() == [
        "t.csv: 7 of 8 rows cannot be used.",
        "  row 3: The text is blank.",
        "  row 4: There is no label 'biling'. Did you mean 'billing'?",
        "  row 5: The label is missing.",
        "  row 6: 'xx!' is not a language; write a tag or name such as de, pt-BR or Swahili.",
        "  row 7: The language is missing. There is no label 'zzz'. The labels are 'billing'.",
        "  and 2 more.",
    ]


def test_too_few_and_too_many_rows():
    with pytest.raises(InvalidInput, match="no rows"):
        read_examples(file())
    assert len(read_examples(file("a,b,de"), max_rows=1)) == 1
    with pytest.raises(TooLarge, match="2 rows and the limit is 1"):
        read_examples(file("a,b,de", "c,d,de"), max_rows=1)


def test_items_are_checked_like_rows():
    with pytest.raises(InvalidInput, match=r"items\.3: The label is missing"):
        check_examples([("items.3", {"text": "hi", "language": "de"})], ["a"])


def test_find_label():
    assert find_label(" Science/Technology", ["science/technology"]) == "science/technology"
    with pytest.raises(InvalidInput) as caught:
        find_label("shiping", ["billing", "shipping"])
    assert (caught.value.field, caught.value.hint) == ("label", "Did you mean 'shipping'?")

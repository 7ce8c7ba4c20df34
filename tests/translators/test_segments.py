import pytest

from eroute.inference.translators.segments import SOURCE_CHARACTERS, beginning, finished, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["Hallo!", "Wo ist mein Paket?", "Es fehlt."],
        ["hola amigos.", "no funciona?", "gracias"],
        ["Dr. Meier kam am 3. Mai, z.B. mit Nr. 5 bzw. dem Bus.", "Danke."],
        ["Es kostet 3.50 auf shop.example.", "Seit 2020.", "Warum?"],
        ['Er sagte "Nein."', "Dann ging er."],
        ["荷物が届きません。", "どこですか？"],
        ["আমি ভালো আছি।", "তুমি কেমন?"],
        ["أين طلبي؟", "لم يصل."],
        ["ሰላም ነው።", "እንዴት ነህ"],
    ],
)
def test_sentences(parts):
    assert sentences(" ".join(parts)) == parts


def test_chinese_needs_no_space_after_a_stop():
    assert sentences("你好。包裹在哪？") == ["你好。", "包裹在哪？"]


def test_lines_end_sentences_unless_they_were_wrapped():
    wrapped = "ich habe vor zwei Wochen bestellt und warte seitdem leider"
    assert sentences(f"Hallo,\r\n{wrapped}\r\nauf mein Paket\n\nAnna") == [
        "Hallo,",
        f"{wrapped} auf mein Paket",
        "Anna",
    ]


def test_a_beginning_ends_between_words_if_it_can():
    assert set(beginning("Wasser " * 3000).split()) == {"Wasser"}
    assert len(beginning("水" * 3000)) == SOURCE_CHARACTERS


@pytest.mark.parametrize("output", [None, " \n", "nul\0", "half\ud800"])
def test_output_that_no_encoder_can_take_is_untranslatable(output):
    assert finished(output).problem == "untranslatable"

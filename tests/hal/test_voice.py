"""The contract of both text-to-speech engines, on fake sound cards."""

import importlib.util
import itertools
import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from device_errors import raises_device_error
from skip_conditions import require_program

from firmware.rules.seats import SEATS
from hal.audio.alsa_output import AlsaSpeaker
from hal.audio.chimes import synthesise_chime
from hal.audio.engine_selection import MultilingualEngine, select_piper_model
from hal.audio.espeak import EspeakEngine, find_voice
from hal.audio.pcm import resample_pcm
from hal.audio.piper import PiperEngine
from hal.audio.speech_output import TtsVoice
from hal.audio.text import respell_words, split_sentences
from hal.protocols import ChimeName, Utterance
from tools.evaluation.speech_duration import get_audio_seconds

ANIMAL_NAMES = [seat.animal for seat in SEATS]
UNSET_EVENT = threading.Event()
PIPER_VOICE = "en_US-ljspeech-medium"
# A fake of Piper's interface that generates a sine tone. It also prints to standard output, as libraries may.
FAKE_PIPER_SOURCE = """
import array, math, types
class PiperVoice:
    config = types.SimpleNamespace(sample_rate=16000)
    load = classmethod(lambda cls, model: cls())
    def synthesize(self, text):
        print("chatter", flush=True)
        hum = array.array("h", (int(9000 * math.sin(n / 9)) for n in range(1000 * len(text))))
        yield types.SimpleNamespace(audio_int16_bytes=hum.tobytes())
"""


def create_fake_piper(directory, monkeypatch):
    (directory / "piper_tts.py").write_text(FAKE_PIPER_SOURCE)
    for name in ("voice.onnx", "voice.onnx.json"):
        (directory / name).touch()
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setenv("PYTHONPATH", str(directory))
    return PiperEngine(directory / "voice.onnx")


@pytest.fixture(scope="session")
def real_piper_directory(tmp_path_factory):
    if sys.version_info >= (3, 15):
        pytest.skip("onnxruntime, which Piper needs, has no build for Python 3.15")
    directory = tmp_path_factory.mktemp("piper")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", directory, "piper-tts"], check=True)
    download_command = [sys.executable, "-m", "piper_tts.download_voices", PIPER_VOICE, "--download-dir", directory]
    subprocess.run(download_command, env={**os.environ, "PYTHONPATH": str(directory)}, check=True)
    return directory


@pytest.fixture(params=["espeak", "fake piper", pytest.param("real piper", marks=pytest.mark.slow)])
def voice(request, fake_alsa, tmp_path, monkeypatch):
    if request.param == "espeak":
        require_program("espeak-ng")
        engine = EspeakEngine()
    elif request.param == "fake piper":
        engine = create_fake_piper(tmp_path, monkeypatch)
    else:
        directory = request.getfixturevalue("real_piper_directory")
        monkeypatch.setenv("PYTHONPATH", str(directory))
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: directory / name)
        engine = PiperEngine(directory / f"{PIPER_VOICE}.onnx")
    voice = TtsVoice(AlsaSpeaker("auto"), engine)
    fake_alsa.consume_audio()
    yield voice
    voice.close()


def measure_loudness(pcm_bytes):
    """Return the amplitude-weighted mean amplitude of `pcm_bytes`, which is independent of any silence."""
    samples = np.frombuffer(pcm_bytes, "<i2").astype(float)
    return float(np.sum(samples**2) / np.sum(np.abs(samples)))


def test_voice_plays_chime_then_speech_at_requested_volume(voice, fake_alsa):
    voice.speak_utterance(Utterance("Fox wins ten. Owl loses five.", "win"), UNSET_EVENT)
    full_volume_audio = fake_alsa.consume_audio()
    assert full_volume_audio.startswith(np.trim_zeros(np.frombuffer(synthesise_chime("win"), "<i2")).tobytes())
    assert 1.8 < get_audio_seconds(full_volume_audio) < 6
    assert measure_loudness(full_volume_audio[-40000:]) > 500
    voice.speak_utterance(Utterance("Fox wins ten. Owl loses five.", "win", volume=0.5), UNSET_EVENT)
    # the same audio, from the cache
    assert measure_loudness(fake_alsa.consume_audio()) == pytest.approx(
        measure_loudness(full_volume_audio) / 4, rel=0.01
    )


@pytest.mark.parametrize(
    "name", ["--version", "-w said.wav", "$(touch said.wav)", "<break time='60s'/>", "\x0110S Ann"]
)
def test_player_name_is_never_interpreted_as_command(voice, fake_alsa, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    voice.speak_utterance(Utterance(f"{name} wins"), UNSET_EVENT)
    assert 0.5 < get_audio_seconds(fake_alsa.consume_audio()) < 6
    assert not Path("said.wav").exists()


def test_voice_accepts_non_latin_and_wordless_text(voice, fake_alsa):
    voice.speak_utterance(Utterance(" ... 🦊 \0\ud800"), UNSET_EVENT)
    assert fake_alsa.consume_audio() == b""
    voice.speak_utterance(Utterance("李明, Маша\nand Zoë win"), UNSET_EVENT)
    assert measure_loudness(fake_alsa.consume_audio()) > 500


def test_cancel_event_stops_playback_mid_sentence(voice, fake_alsa, monkeypatch):
    cancel_event = threading.Event()
    chunk_counter = itertools.count()
    monkeypatch.setattr(
        cancel_event, "is_set", lambda: threading.current_thread().name == "speaker" and next(chunk_counter) > 8
    )
    voice.speak_utterance(Utterance("This long sentence would go on and on for several seconds"), cancel_event)
    assert 0 < get_audio_seconds(fake_alsa.consume_audio()) < 0.25
    voice.speak_utterance(Utterance("Next."), UNSET_EVENT)
    assert 0.1 < get_audio_seconds(fake_alsa.consume_audio()) < 1.5


def test_voice_uses_one_stream_for_all_sentences(voice, fake_alsa):
    for text in ("One. Two.", "Three."):
        voice.speak_utterance(Utterance(text, "bet"), UNSET_EVENT)
    assert fake_alsa.opened_devices == ["sysdefault:CARD=Speaker"]


def test_split_sentences_removes_markup_and_limits_length():
    assert split_sentences("[[h@loU]] <b>Ann\x01\n wins $2.50! Next?") == ["h@loU b Ann wins $2.50!", "Next?"]
    assert len("".join(split_sentences("la " * 100_000))) < 2001


@pytest.mark.parametrize("name", [*get_args(ChimeName), *ANIMAL_NAMES])
def test_chime_is_short_and_starts_and_ends_near_zero(name):
    waveform = np.frombuffer(synthesise_chime(name), "<i2")
    assert get_audio_seconds(synthesise_chime(name)) < 0.7
    assert measure_loudness(synthesise_chime(name)) > 2000
    assert abs(waveform[0]) < 50
    assert abs(waveform[-1]) < 50


def test_chime_duration_increases_with_win_size():
    assert (
        2 * get_audio_seconds(synthesise_chime("win"))
        < get_audio_seconds(synthesise_chime("big-win"))
        < get_audio_seconds(synthesise_chime("fanfare"))
        < 2
    )


def test_animal_sounds_have_distinct_spectra():
    def compute_spectrum(name):
        power_spectrum = np.abs(np.fft.rfft(np.frombuffer(synthesise_chime(name), "<i2"), 22050)) ** 2
        band_amplitudes = np.sqrt(np.add.reduceat(power_spectrum, np.geomspace(100, 5000, 18).astype(int)))
        return band_amplitudes / np.linalg.norm(band_amplitudes)

    assert (
        max(
            compute_spectrum(first_animal) @ compute_spectrum(second_animal)
            for first_animal, second_animal in itertools.combinations(ANIMAL_NAMES, 2)
        )
        < 0.85
    )


def test_espeak_pronounces_apostrophe_n_as_and():
    require_program("espeak-ng")
    assert EspeakEngine().synthesise_sentence("Rock 'n Roll") == EspeakEngine().synthesise_sentence("Rock and Roll")


def test_espeak_pronounces_dutch_word_for_chips_by_its_phonetic_spelling():
    require_program("espeak-ng")
    engine = EspeakEngine()
    assert engine.synthesise_sentence("Fiches", "nl") == engine.synthesise_sentence("fiesjes", "nl")


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("Stakes 250 to 1600.", "Stakes 2 fifty to 16 hundred."),
        ("2,900 dollars", "29 hundred dollars"),
        *((text, text) for text in ("2000", "1,250", "12900", "12,900", "192.168.1.150", "150.5", "Room150")),
    ],
)
def test_respell_words_english_amounts_are_shortened(text, expected_text):
    assert respell_words(text, "en") == expected_text


@pytest.mark.parametrize("name", ["[[h@loU]]", "[\u200b[h@loU]]", "\uff3b\uff3bh@loU\uff3d\uff3d"])
def test_espeak_brackets_do_not_start_phoneme_input(name):
    require_program("espeak-ng")
    assert EspeakEngine().synthesise_sentence(name) == EspeakEngine().synthesise_sentence("h@loU")


@pytest.mark.parametrize(
    ("language", "expected_voice"),
    [("en", "en-gb"), ("nl", "nl"), ("de", "de"), ("fr", "fr"), ("es", "es"), ("pt_BR", "pt-br"), ("zz", "en-gb")],
)
def test_find_voice_returns_voice_of_language_or_english(language, expected_voice):
    require_program("espeak-ng")
    assert find_voice(language) == expected_voice


def test_espeak_name_in_other_script_uses_voice_for_script():
    require_program("espeak-ng")
    assert EspeakEngine().synthesise_sentence("Маша", "nl") == EspeakEngine().synthesise_sentence("Маша", "ru")


@pytest.mark.parametrize(("language", "expected_name"), [("nl", "nl_NL-pim.onnx"), ("en", "my.onnx"), ("de", None)])
def test_select_piper_model_matches_language(language, expected_name):
    model_path = select_piper_model([Path("nl_NL-pim.onnx"), Path("my.onnx"), Path("en_US-a.onnx")], language)
    assert (model_path and model_path.name) == expected_name


def test_multilingual_engine_uses_espeak_for_language_without_model(tmp_path, monkeypatch):
    require_program("espeak-ng")
    with (
        closing(create_fake_piper(tmp_path, monkeypatch)) as piper,
        closing(MultilingualEngine([tmp_path / "voice.onnx"], "en")) as engine,
    ):
        assert engine.synthesise_sentence("Hallo.", "nl") == EspeakEngine().synthesise_sentence("Hallo.", "nl")
        assert engine.synthesise_sentence("Hello.", "en") == piper.synthesise_sentence("Hello.")


def test_resample_pcm_preserves_duration():
    assert get_audio_seconds(resample_pcm(bytes(32000), 16000)) == pytest.approx(1, abs=0.001)


def test_missing_program_error_names_package(fake_alsa, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with raises_device_error("devices.voice.espeak_missing"):
        EspeakEngine()
    with raises_device_error("devices.speaker.aplay_missing"):
        AlsaSpeaker("auto")


def test_piper_process_exit_raises_device_error(tmp_path, monkeypatch):
    piper = create_fake_piper(tmp_path, monkeypatch)
    piper._process.kill()
    piper._process.wait()
    with raises_device_error("devices.voice.piper_failed"):
        piper.synthesise_sentence("Hello.")
    piper.close()

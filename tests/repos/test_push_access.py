"""An origin that can be read but not pushed to."""


def test_it_is_found_before_a_model_call(world):
    world.configure(forge__push="true")
    world.add_origin()
    world.git("config", "remote.origin.pushurl", world.folder / "elsewhere.git")
    assert "Could not push" in world.run("plan", "Add a file", expect=2).err
    assert "Could not push" in world.run("doctor", expect=2).out
    assert world.model.calls == []

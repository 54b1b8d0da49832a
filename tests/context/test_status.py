import shutil


def test_status_points_to_plan_branches_when_the_folder_is_gone(world):
    assert "no plan here yet" in world.run("status").out
    shutil.rmtree(world.planned().plan_folder)

    said = " ".join(world.run("status").text.split())

    assert f"there are plan branches: {world.plan_id}" in said
    assert f"restore --plan {world.plan_id}" in said

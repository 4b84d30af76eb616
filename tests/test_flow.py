def test_each_batch_maps_verifies_reruns_and_cleans(any_site):
    for suffix in ("", "2"):
        for command in ("map", "verify", "idem", "count", "clean"):
            any_site.passes(command + suffix)
    assert any_site.target.contents() == {}


def test_all_rows_map_verify_and_clean(any_site):
    for batch in (1, 2):
        for command in ("map", "verify", "idem", "clean"):
            any_site.passes(command, "--all", "--batch", batch)
    assert any_site.target.contents() == {}

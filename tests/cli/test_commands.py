"""`ods route`."""


def test_route_decides_and_does_nothing(ods, web, tmp_path):
    route = ods("route", "最近的渡轮新闻", "--json").json
    assert set(route) >= {"lane", "decided_by", "queries", "candidates", "skill", "arguments"}
    assert (route["lane"], route["decided_by"]) == ("research", "rule")
    assert "渡轮" in route["queries"][0]
    assert web.requests == []
    assert not (tmp_path / "runs").exists()


def test_a_config_in_the_current_folder_gets_a_hint_and_is_not_used(ods, tmp_path):
    (tmp_path / "config.toml").write_text('[research]\nlang = "zh"')
    unused, used = ods("route", "hello"), ods("route", "hello", "--config", "config.toml", "--json")
    assert "--config config.toml" in unused.stderr
    assert ["language", "en"] in [line.split() for line in unused.stdout.splitlines()]
    assert (used.json["language"], used.stderr) == ("zh", "")

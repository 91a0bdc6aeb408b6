def test_injected_script_does_not_run_and_is_noticed(installation, page, page_problems):
    page.goto(installation.links[0][1])
    assert page_problems == []
    with page.expect_console_message():
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = true'}))")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page_problems.pop()

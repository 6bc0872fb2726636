"""Opening a report in a browser, and taking things out of it."""

PHONE = {"width": 375, "height": 700}


def visit(page, folder, address=""):
    page.goto((folder / "report.html").as_uri() + address)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text("utf-8-sig")


def table_as(page, label, form):
    table = page.locator(".table", has=page.get_by_label(label, exact=True))
    return saved(page, table.get_by_role("button", name=form))

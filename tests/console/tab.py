"""A browser without the browser: it keeps cookies, and sends forms with their hidden token."""

import html
import re

import httpx


class Tab(httpx.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, follow_redirects=True, timeout=60, **options)

    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("/console/sign-in").text)[1]

    def submit(self, path, fields=None, **more):
        return self.post(path, data={"csrf": self.csrf(), **(fields or {}), **more})

    def sign_in(self, token):
        reply = self.submit("/console/sign-in", token=token)
        assert reply.url.path == "/console", words(reply)
        return self


def words(reply):
    """What a page's main part says."""
    main = reply.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", main)).split())


def links(reply):
    return [html.unescape(link) for link in re.findall(r'<a [^>]*href="(/[^"]*)"', reply.text)]

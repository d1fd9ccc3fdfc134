"""The standing instruction, the skills, and the user's own pages."""

from agentkit.site.pages.kit import Kit


def add_texts(kit: Kit) -> None:
    guidance, pages = kit.record.guidance, kit.record.pages
    for document in (*guidance, *pages):
        kit.add_document("text", document)
    if guidance:
        lead = "What the project tells its agents today. Earlier sessions may have read otherwise."
        kit.add("texts", "agents/index", "Instructions", lead=lead, texts=guidance)
    if pages:
        kit.add("texts", "pages/index", "Pages", lead=None, texts=pages)

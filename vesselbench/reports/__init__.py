"""Reports for papers: tables, the protocol in words, figures and references."""

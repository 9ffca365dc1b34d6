<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">
  <url><loc> BASE/books/1.html </loc><lastmod>2021-01-01</lastmod><xhtml:link rel="alternate" href="BASE/books/3.html"/></url>
  <url><loc>BASE/books/2.html</loc><lastmod>2001-01-01</lastmod></url>
  <url><lastmod>2021-01-01</lastmod></url>
  <url><loc>BASE/quotes1.html</loc></url>
</urlset>

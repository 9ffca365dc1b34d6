<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>BASE/quotes2.html</loc></url></urlset>

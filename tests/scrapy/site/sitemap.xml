<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <sitemap><loc>BASE/pages.xml</loc></sitemap>
  <sitemap><loc>BASE/more.xml.gz</loc></sitemap>
  <sitemap><loc>BASE/atom.xml</loc></sitemap>
</sitemapindex>

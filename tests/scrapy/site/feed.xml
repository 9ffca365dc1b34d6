<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:g="http://a.test/g" xmlns:dc="http://a.test/dc"><channel><title>News</title>
  <item id="1"><title>One &amp; all</title><link>http://a.test/1</link><g:price>3</g:price><dc:creator>Ann</dc:creator></item>
  <item id="2"><title><![CDATA[<b>Two</b>]]></title><link>http://a.test/2</link><g:price>4</g:price></item>
</channel></rss>
